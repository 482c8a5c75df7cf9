//! Animations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rcsf_scene::{Asset, Budget, Clip, Code, Extra, Interpolation, NodeId, Result, Target, Track};

use super::binary::{Binary, Data, Usage};
use super::item::Item;
use super::{PLACEHOLDER, STAGE, mesh};
use crate::gltf::codes::{Component, INTERPOLATIONS, Shape};
use crate::gltf::json::Fields;
use crate::gltf::repair::{NO_TARGET, Repair, Repairs};

const SHIFTED: Repair = Repair(
    Code::changed("clip-shifted"),
    "clips that began before time zero, which glTF forbids, now begin at zero",
);

const FACIAL: Repair = Repair(
    Code::lost("face-tracks-dropped"),
    "tracks of expressions or of the gaze were left out: only a .vrma holds them, and a retarget plays them on a face",
);

struct ClipWriter<'w, 'a> {
    binary: &'w mut Binary<'a>,
    repairs: &'w mut Repairs,
    /// The accessor of a list of times, by its address and the bits of its clip's delay.
    times_by_address: HashMap<(*const [f32], u32), usize>,
    times_by_content: HashMap<Vec<u32>, usize>,
}

pub(super) fn clips<'a>(
    asset: &'a Asset,
    binary: &mut Binary<'a>,
    budget: &Budget,
    repairs: &mut Repairs,
) -> Result<Vec<Item>> {
    let mut writer =
        ClipWriter { binary, repairs, times_by_address: HashMap::new(), times_by_content: HashMap::new() };
    let shown: Vec<bool> = asset.meshes.iter().map(|mesh| mesh::drawn(mesh).next().is_some()).collect();
    let clips = asset.clips.iter().enumerate().map(|(done, clip)| {
        budget.checkpoint(STAGE, done, asset.clips.len())?;
        let mut animated = HashSet::new();
        let tracks = clip.tracks.iter().filter(|track| match track.target {
            Target::MorphWeights(node) if asset.nodes[node].mesh.is_none_or(|mesh| !shown[mesh]) => false,
            ref target if target.is_facial() => false,
            ref target => {
                target.node().is_none_or(|node| animated.insert((node, std::mem::discriminant(target))))
            }
        });
        Ok(writer.clip(asset, clip, &tracks.collect::<Vec<_>>()))
    });
    clips.collect()
}

impl<'a> ClipWriter<'_, 'a> {
    fn clip(&mut self, asset: &Asset, clip: &Clip, tracks: &[&'a Track]) -> Item {
        let facial = clip.tracks.iter().filter(|track| track.target.is_facial()).count();
        self.repairs.count(&FACIAL, facial);
        self.repairs.count(&NO_TARGET, clip.tracks.len() - tracks.len() - facial);
        let delay = (-clip.span().0).max(0.0);
        self.repairs.count(&SHIFTED, usize::from(delay > 0.0));
        let pairs = tracks
            .iter()
            .enumerate()
            .map(|(index, track)| (channel(track, index), self.sampler(track, delay)));
        let mut pairs: Vec<(Item, Item)> = pairs.collect();
        if pairs.is_empty() {
            pairs.push(self.placeholder(asset));
        }
        let (channels, samplers): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        Item::named(&clip.name).list("channels", channels).list("samplers", samplers).and_unread(&clip.extra)
    }

    /// A channel and sampler that hold the first node where it rests.
    fn placeholder(&mut self, asset: &Asset) -> (Item, Item) {
        self.repairs.count(&PLACEHOLDER, 1);
        let rest = asset.nodes.first().map(|node| node.rest.translation.as_vec3());
        let values = Data::floats(&[], Some(vec![rest.unwrap_or_default()]), Shape::VEC3);
        let sampler = Item::default()
            .with("input", self.times(vec![0.0], None))
            .with("output", self.binary.accessor(values, Usage::Other, None));
        let target = Item::default().maybe("node", rest.map(|_| 0)).with("path", "translation");
        (Item::default().with("sampler", 0).with("target", target), sampler)
    }

    fn sampler(&mut self, track: &'a Track, delay: f32) -> Item {
        let unread = track.extra.object("sampler");
        let unread_of = |key| unread.and_then(|unread| unread.object(key));
        let address = (Arc::as_ptr(&track.times), delay.to_bits());
        let input = self.times_by_address.get(&address).copied().unwrap_or_else(|| {
            self.times(track.times.iter().map(|time| time + delay).collect(), unread_of("input"))
        });
        self.times_by_address.insert(address, input);

        // A spline needs two keys. One key holds its value under any interpolation.
        let (values, per_key, interpolation) = match track.interpolation {
            Interpolation::CubicSpline if track.times.len() == 1 => {
                (&track.values[track.width()..][..track.width()], 1, Interpolation::Linear)
            }
            interpolation => (track.values.as_slice(), track.values_per_key(), interpolation),
        };
        let in_bytes = unread_of("output").and_then(|output| output.get("componentType"));
        let data = match &track.target {
            Target::Translation(_) | Target::Scale(_) => Data::floats(values, None, Shape::VEC3),
            Target::Rotation(_) | Target::Gaze => {
                Data::floats(values, self.repairs.rotation_keys(values, per_key), Shape::VEC4)
            }
            Target::MorphWeights(_) | Target::Expression(_) => Data::floats(values, None, Shape::SCALAR),
            Target::Other { element, .. } => {
                let shape = Shape::named(element).unwrap_or(Shape::SCALAR);
                if in_bytes.is_some_and(|code| *code == Component::U8 as usize) {
                    Data::new(
                        values.iter().map(|&value| value as u8).collect::<Vec<_>>(),
                        Component::U8,
                        shape,
                    )
                } else {
                    Data::floats(values, None, shape)
                }
            }
        };
        Item::default()
            .with("input", input)
            .with("output", self.binary.accessor(data, Usage::Other, unread_of("output")))
            .with("interpolation", INTERPOLATIONS[interpolation as usize].1)
            .merge(unread, &[])
    }

    fn times(&mut self, mut times: Vec<f32>, unread: Option<&Extra>) -> usize {
        // Adding a delay can round two times to one.
        self.repairs.key_times(&mut times);
        *self.times_by_content.entry(bytemuck::cast_slice(&times).to_vec()).or_insert_with(|| {
            let (first, last) = (times[0], times[times.len() - 1]);
            let data = Data::floats(&[], Some(times), Shape::SCALAR).with_bounds(&[first], &[last]);
            self.binary.accessor(data, Usage::Other, unread)
        })
    }
}

fn channel(track: &Track, sampler: usize) -> Item {
    let of_node = |node: NodeId, path: &str| Item::default().with("node", node.0).with("path", path);
    let target = match &track.target {
        Target::Translation(node) => of_node(*node, "translation"),
        Target::Rotation(node) => of_node(*node, "rotation"),
        Target::Scale(node) => of_node(*node, "scale"),
        Target::MorphWeights(node) => of_node(*node, "weights"),
        Target::Other { json, .. } => Item::default().and_unread(json),
        Target::Expression(_) | Target::Gaze => Item::default(),
    };
    let target = target.merge(track.extra.object("target"), &[]);
    Item::default().with("sampler", sampler).with("target", target).and_unread(&track.extra)
}
