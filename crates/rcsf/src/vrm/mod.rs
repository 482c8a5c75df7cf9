//! A conversion's VRM data.

mod terms;

use std::sync::Arc;

use rcsf_preview::{Settings, Subject};
use rcsf_rig::avatar::{self as fitting, Standing};
pub use rcsf_scene::Permission;
use rcsf_scene::{Avatar, Budget, Code, Image, ImageData, ImageId, MeshId, Report, Result, SeenBy};

use crate::Asset;

const SPRINGS_REMOVED: Code = Code::lost("springs-removed");

/// The side of an icon, in pixels. Applications show it smaller, and twice this takes four times as long to draw.
const THUMBNAIL_SIZE: u32 = 512;

/// What a VRM says of itself. What is not set is taken from the input.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VrmOptions {
    /// The avatar's name.
    pub title: Option<String>,
    /// Added to those that the input names.
    pub authors: Vec<String>,
    /// `private`, a Creative Commons licence such as `cc0` or `cc-by-nc`, or the address of other terms. With
    /// [`allow`](Self::allow) it replaces the input's terms, and is refused if it allows what they do not.
    pub license: Option<String>,
    /// What others may do, beyond what [`license`](Self::license) allows.
    pub allow: Vec<Permission>,
    /// Spring bones.
    pub springs: Springs,
}

/// Which joints an application is to swing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Springs {
    /// Those that the input has.
    #[default]
    Keep,
    /// Those, and any other chains of hair or tail, with colliders on the body.
    Auto,
    /// None.
    None,
}

/// Runs before the skeleton is edited: takes a VRM's JSON into `scene.avatar`, and leaves no node index in unread JSON.
pub(crate) fn prepare(asset: &mut Asset, budget: &Budget) -> Result<()> {
    reporting(asset, |asset, report| rcsf_formats::lift_avatar(&mut asset.scene, budget, report))
}

/// Runs after it. `scene.declared_map` holds the humanoid table if the result is to be a VRM, and is `None` otherwise.
pub(crate) fn finish(asset: &mut Asset, options: &VrmOptions, budget: &Budget) -> Result<()> {
    if asset.scene.avatar.is_none() && *options == VrmOptions::default() {
        return Ok(());
    }
    prepare(asset, budget)?;
    reporting(asset, |asset, report| {
        let (mut avatar, is_vrm) =
            (asset.scene.avatar.take().unwrap_or_default(), asset.scene.declared_map.is_some());
        if let retired @ 1.. = std::mem::take(&mut avatar.retired) {
            report.add(
                SPRINGS_REMOVED,
                format!("spring bones and constraints went with their joints ({retired})"),
            );
        }
        terms::settle(&mut avatar.meta, options, is_vrm.then(|| asset.stem()), report)?;
        set_springs(asset, &mut avatar, options.springs, budget, report)?;
        if is_vrm {
            complete(asset, &mut avatar, budget, report)?;
        }
        asset.scene.avatar = Some(avatar).filter(|avatar| *avatar != Avatar::default());
        // Only VRM 1.0 leaves the axes free.
        if asset.scene.declared_map.as_ref().is_some_and(|map| map.standard == "vrm")
            && let Some(aligned) = fitting::align_constraints(&asset.scene, budget)?
        {
            (asset.scene, asset.body) = (aligned, Default::default());
        }
        Ok(())
    })
}

/// Names the asset's file in a step's findings and in its error.
fn reporting(asset: &mut Asset, step: impl FnOnce(&mut Asset, &mut Report) -> Result<()>) -> Result<()> {
    let mut report = Report::default();
    step(asset, &mut report).map_err(|error| error.in_file(&asset.name))?;
    asset.report.absorb(report, &asset.name);
    Ok(())
}

fn set_springs(
    asset: &Asset,
    avatar: &mut Avatar,
    springs: Springs,
    budget: &Budget,
    report: &mut Report,
) -> Result<()> {
    match springs {
        Springs::Keep => {}
        Springs::Auto => {
            fitting::add_springs(&Standing::new(&asset.scene, asset.rig(budget)?.body), avatar, report)
        }
        Springs::None => {
            if !avatar.springs.is_empty() {
                report.add(
                    SPRINGS_REMOVED,
                    format!("its chains no longer swing, as asked ({})", avatar.springs.len()),
                );
            }
            (avatar.springs, avatar.colliders, avatar.collider_groups) = Default::default();
        }
    }
    Ok(())
}

/// Adds what a VRM should have and the input lacks.
fn complete(asset: &mut Asset, avatar: &mut Avatar, budget: &Budget, report: &mut Report) -> Result<()> {
    fitting::bind_expressions(&mut asset.scene, report);
    if avatar.first_person.is_empty() {
        avatar.first_person =
            (0..asset.scene.meshes.len()).map(|mesh| (MeshId(mesh), SeenBy::Auto)).collect();
    }
    let standing = Standing::new(&asset.scene, asset.rig(budget)?.body);
    avatar.look_at.get_or_insert_with(|| fitting::look_at(&standing));
    fitting::tie_extra_digits(&standing, avatar, report);
    if let Some(meta) =
        avatar.meta.as_mut().filter(|meta| meta.thumbnail.is_none() && !asset.scene.meshes.is_empty())
    {
        let image = thumbnail(asset, &standing, budget)?;
        meta.thumbnail = Some(ImageId(asset.scene.images.len()));
        asset.scene.images.push(image);
    }
    Ok(())
}

fn thumbnail(asset: &Asset, standing: &Standing<'_>, budget: &Budget) -> Result<Image> {
    let subject = Subject { forward: standing.forward(), ..Subject::new(&asset.scene, &asset.name) };
    // A little from the side and above, which shows a face's depth.
    let settings =
        Settings { cell_size: THUMBNAIL_SIZE, yaw_degrees: 15.0, pitch_degrees: 5.0, ..Settings::default() };
    // What could not be drawn is still in the file, so it is no finding of the conversion.
    let png = rcsf_preview::portrait(
        &subject,
        fitting::portrait_ball(standing),
        &settings,
        budget,
        &mut Report::default(),
    )?;
    let data = ImageData::Encoded { mime_type: "image/png".to_owned(), bytes: Arc::new(png) };
    Ok(Image { name: "Thumbnail".to_owned(), data, extra: Default::default() })
}
