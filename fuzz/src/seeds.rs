//! The inputs that fuzzing starts from: the doll as rcsf writes it, and a few lines of what it only reads.

use std::path::Path;
use std::{fs, io};

use rcsf::{Asset, Budget, ConvertOptions, Result, Side, Standard};

use crate::case::{self, Part, STEM};
use crate::groups::{Group, Packing};
use crate::{doll, jobs, packing};

const OBJ: &str = "mtllib doll.mtl\no a\nv 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 1\nvn 0 0 1\ng b\ns 1\n\
    usemtl m\nf 1/1/1 2/1/1 3/1/1 4/1/1\nf -1//1 -2//1 \\\n-3//1\nl 1 2\np 1\n";
const MTL: &str = "newmtl m\nKd 1 0 0\nKe 0 1 0\nKs 1 1 1\nNs 9\nd 0.5\nPr 1\nmap_Kd -s 2 2 -o 1 1 a.png\n\
    map_d a.png\nbump -bm 2 a.png\n";
const STL: &str = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\n\
    endfacet\nendsolid a\n";
const PLY_HEADER: &str = "comment TextureFile a.png\nelement vertex 3\nproperty float x\nproperty float y\n\
    property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n\
    property list uchar uchar vertex_indices\nproperty list uchar float texcoord\nend_header\n";
const MARKERS: &str = "version = 1\nunit = 1.0\nup = \"y\"\nheading = 0.0\nlean = 0.0\n[markers]\nchin = [0, 1.55]\n\
    left_wrist = [0.7, 1.43, 0]\n[pins]\nHips = [0, 1, 0]\n";

fn main_part(bytes: impl Into<Vec<u8>>) -> Part {
    (String::new(), bytes.into())
}

/// One triangle, with `between` after each corner.
fn binary_corners(between: &[u8]) -> Vec<u8> {
    let corners = [[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    corners.map(|corner| [corner.map(f32::to_le_bytes).as_flattened(), between].concat()).concat()
}

/// The doll, and a stump of it that is quicker to read, each with its side files.
fn written(extension: &str) -> Vec<Vec<Part>> {
    let (name, budget) = (format!("{STEM}.{extension}"), Budget::default());
    let write = |(joints, standard): (usize, Option<&str>)| -> Result<Vec<Part>> {
        let doll = doll::with_joints(joints);
        let to = standard.map(Standard::named).transpose()?.or_else(|| Standard::implied(&name, &doll));
        let files = jobs::convert(&doll, to, &budget)?.encode(&name, &budget)?.files;
        Ok(files.into_iter().map(|file| (file.name, file.bytes)).collect())
    };
    let standards: &[&str] =
        if matches!(extension, "gltf" | "dae" | "bvh") { &["vrm", "vrm0", "bento"] } else { &[] };
    let converted = standards.iter().map(|&standard| (usize::MAX, Some(standard)));
    // A format that needs a whole humanoid refuses the stump.
    [(2, None), (usize::MAX, None)].into_iter().chain(converted).map(write).filter_map(Result::ok).collect()
}

fn files(extension: &str) -> Result<Vec<Vec<Part>>> {
    let alone = |files: Vec<Vec<u8>>| files.into_iter().map(|bytes| vec![main_part(bytes)]).collect();
    let ply = |format: &str, data: &[u8]| {
        [format!("ply\nformat {format} 1.0\n{PLY_HEADER}").as_bytes(), data].concat()
    };
    Ok(match extension {
        "obj" => vec![vec![main_part(OBJ), ("doll.mtl".to_owned(), MTL.into())]],
        "stl" => {
            let header = [&[0; 80][..], &1_u32.to_le_bytes(), &[0; 12]].concat();
            alone(vec![STL.into(), [header, binary_corners(&[]), vec![0; 2]].concat()])
        }
        "ply" => alone(vec![
            ply("ascii", b"0 0 0 9 9 9\n1 0 0 9 9 9\n0 1 0 9 9 9\n3 0 1 2 6 0 0 1 0 0 1\n"),
            ply("binary_little_endian", &[binary_corners(&[9; 3]), vec![3, 0, 1, 2, 0]].concat()),
        ]),
        "map" => {
            alone(vec![rcsf::inspect(&doll::asset(), &Budget::default())?.map_file().files.remove(0).bytes])
        }
        "standard" => {
            let table = |name| Ok(Standard::named(name)?.table_file().files.remove(0).bytes);
            alone(["rcsf", "smpl", "bvh", "vrm0", "ue4"].into_iter().map(table).collect::<Result<_>>()?)
        }
        "jsonl" => {
            let mut options = ConvertOptions::default();
            options.side = Some(Side::Left);
            let stream = |name| {
                options.to = Some(Standard::named(name)?);
                let hand = rcsf::convert(&Asset::mannequin(), &options, &Budget::default())?;
                Ok(hand.encode("hand.jsonl", &Budget::default())?.files.remove(0).bytes)
            };
            alone(["steamvr", "openxr", "webxr"].into_iter().map(stream).collect::<Result<_>>()?)
        }
        "markers" => alone(vec![MARKERS.into()]),
        _ => written(extension),
    })
}

/// Writes the group's seeds into `folder`, and one for each file in `more` that has one of its extensions.
pub fn write(group: &Group, more: Option<&Path>, folder: &Path) -> io::Result<()> {
    let mut count = 0_usize;
    for (index, &(extension, packing)) in group.kinds.iter().enumerate() {
        let own = files(extension).map_err(io::Error::other)?;
        let mut seeds: Vec<_> = own.into_iter().map(|parts| (parts, jobs::OUTPUTS.len())).collect();
        for entry in more.map(fs::read_dir).transpose()?.into_iter().flatten() {
            let path = entry?.path();
            if path.extension().is_some_and(|own| own == extension) {
                seeds.push((vec![main_part(fs::read(path)?)], 1));
            }
        }
        for (parts, copies) in seeds {
            let opened = |members: Vec<Part>| [vec![main_part([])], members].concat();
            let parts = match packing {
                Packing::Loose => Some(parts),
                Packing::Zip => packing::unzip(&parts[0].1).map(opened),
                Packing::MeshAsset => packing::blocks(&parts[0].1).map(opened),
            };
            // Three bytes among thousands are seldom mutated, so the seeds go through the choices.
            for parts in parts.iter().cycle().take(copies) {
                let job = count % usize::from(jobs::JOB_COUNT);
                let input = case::encode([index, job, count % jobs::OUTPUTS.len()].map(|n| n as u8), parts);
                fs::write(folder.join(format!("seed-{count}")), input)?;
                count += 1;
            }
        }
    }
    Ok(())
}
