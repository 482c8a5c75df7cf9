//! Composition: which layers' specs speak for a prim, and in what order of strength.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use rcsf_scene::{Code, Error, Limit, Result};

use super::Opinion;
use super::files::Files;
use super::paths::{Renaming, absolute, edited, is_within};
use crate::job::{Job, Note};
use crate::usd::layer::{Link, Retime, Spec};

const BROKEN: Note = Note(
    Code::warning("reference-dropped"),
    "these references lead to no prim, or back to themselves, and were left out",
);

/// Arcs within arcs. Production assets have about ten, and each takes a few frames of the stack.
const DEEPEST_ARC: usize = 64;
/// What one visit to a source counts as decoded data, which bounds time as well as memory.
const VISIT_BYTES: u64 = 192;

/// How a source comes to speak for a prim, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Arc {
    Inherit,
    Variant,
    Reference,
    Payload,
    Specialize,
}

const ARCS: [(&str, Arc); 4] = [
    ("inheritPaths", Arc::Inherit),
    ("references", Arc::Reference),
    ("payload", Arc::Payload),
    ("specializes", Arc::Specialize),
];

/// A spec, and the change from its layer's seconds to those of the top layer of its stack.
#[derive(Clone, Copy)]
struct Site {
    file: usize,
    spec: usize,
    retime: Retime,
}

/// One path in one stack of layers, and the weaker sources that its arcs bring in.
#[derive(Clone)]
pub(super) struct Source {
    arc: Arc,
    /// The stack's top layer.
    stack: usize,
    path: String,
    sites: Vec<Site>,
    /// From its paths and seconds to those of the source above.
    renaming: Option<Rc<Renaming>>,
    retime: Retime,
    /// Variant sets that are not chosen yet, last first.
    undecided: Vec<Link>,
    weaker: Vec<Source>,
}

impl Source {
    fn new(stack: usize, path: String, sites: Vec<Site>) -> Self {
        let (renaming, retime, undecided, weaker) = Default::default();
        Self { arc: Arc::Reference, stack, path, sites, renaming, retime, undecided, weaker }
    }

    /// Those that come first in `weaker` are stronger among arcs of one kind.
    fn sort(&mut self) {
        self.weaker.sort_by_key(|source| source.arc);
    }
}

pub(super) struct Composer<'a, 'f, 'b> {
    pub files: &'a mut Files<'f>,
    pub job: &'a mut Job<'b>,
    stacks: HashMap<usize, Vec<Site>>,
    /// The targets of the arcs that are being followed.
    following: Vec<(usize, String)>,
    /// Arcs followed for the present prim.
    arcs: u64,
}

impl<'a, 'f, 'b> Composer<'a, 'f, 'b> {
    pub fn new(files: &'a mut Files<'f>, job: &'a mut Job<'b>) -> Self {
        Self { files, job, stacks: HashMap::new(), following: Vec::new(), arcs: 0 }
    }

    fn spec(&self, site: &Site) -> &Spec {
        &self.files.opened[site.file].layer.specs[site.spec]
    }

    /// A link's change of time, from seconds to the seconds of the stack that has the link.
    fn retime(&self, site: &Site, link: &Link) -> Retime {
        let offset = link.retime.offset / self.files.opened[site.file].layer.rate();
        site.retime.after(Retime { offset, ..link.retime })
    }

    /// The root of a layer and of its sublayers.
    pub fn root(&mut self, top: usize) -> Result<Source> {
        if !self.stacks.contains_key(&top) {
            let (mut sites, mut seen) = (Vec::new(), HashSet::new());
            let mut pending = vec![Site { file: top, spec: 0, retime: Retime::default() }];
            while let Some(site) = pending.pop() {
                if !seen.insert(site.file) {
                    continue;
                }
                sites.push(site);
                for (_, link) in self.list(&[site], "subLayers")?.into_iter().rev() {
                    let file = self.files.open(site.file, &link.asset, self.job)?;
                    pending.extend(file.map(|file| Site {
                        file,
                        spec: 0,
                        retime: self.retime(&site, &link),
                    }));
                }
            }
            self.stacks.insert(top, sites);
        }
        Ok(Source::new(top, String::new(), self.stacks[&top].clone()))
    }

    /// The sources of a prim's child.
    pub fn child(&mut self, parent: &Source, name: &str) -> Result<Source> {
        self.arcs = 0;
        let mut child = self.descend(parent, name, 0)?;
        self.choose_variants(&mut child, 0)?;
        Ok(child)
    }

    fn visit(&mut self, source: &Source, depth: usize) -> Result<()> {
        if depth > DEEPEST_ARC {
            return Err(Error::corrupt(format!("its references are nested more than {DEEPEST_ARC} deep")));
        }
        self.job.tally.decoded(VISIT_BYTES * (1 + source.sites.len() as u64) + source.path.len() as u64)
    }

    /// The list that several specs' edits make, each item with the spec that added it.
    fn list(&mut self, sites: &[Site], field: &str) -> Result<Vec<(Site, Link)>> {
        let opened = &self.files.opened;
        let values = sites
            .iter()
            .filter_map(|site| Some((*site, opened[site.file].layer.specs[site.spec].fields.get(field)?)));
        let list = edited(values, |site, link| {
            (
                if link.asset.is_empty() { String::new() } else { opened[site.file].locate(&link.asset) },
                link.path.clone(),
            )
        });
        self.job.tally.table(list.len(), VISIT_BYTES as usize)?;
        Ok(list)
    }

    fn sites_below(&self, source: &Source, name: &str) -> Vec<Site> {
        let below = |site: &Site| Some(Site { spec: *self.spec(site).children.get(name)?, ..*site });
        source.sites.iter().filter_map(below).collect()
    }

    fn descend(&mut self, parent: &Source, name: &str, depth: usize) -> Result<Source> {
        self.visit(parent, depth)?;
        let mut child =
            Source::new(parent.stack, format!("{}/{name}", parent.path), self.sites_below(parent, name));
        (child.arc, child.renaming, child.retime) = (parent.arc, parent.renaming.clone(), parent.retime);
        self.follow_arcs(&mut child, depth)?;
        for source in &parent.weaker {
            let below = self.descend(source, name, depth + 1)?;
            if !below.sites.is_empty() || !below.weaker.is_empty() {
                child.weaker.push(below);
            }
        }
        child.sort();
        Ok(child)
    }

    /// Follows all but variants, whose choice any source of the prim may make.
    fn follow_arcs(&mut self, source: &mut Source, depth: usize) -> Result<()> {
        for (field, arc) in ARCS {
            for (site, link) in self.list(&source.sites, field)? {
                self.arcs += 1;
                self.job.tally.budget.check(Limit::Nodes, self.arcs)?;
                let target = self.follow(source, &site, &link, arc, depth + 1)?;
                source.weaker.extend(target);
            }
        }
        source.undecided =
            self.list(&source.sites, "variantSetNames")?.into_iter().rev().map(|set| set.1).collect();
        Ok(())
    }

    fn follow(
        &mut self,
        from: &Source,
        site: &Site,
        link: &Link,
        arc: Arc,
        depth: usize,
    ) -> Result<Option<Source>> {
        let is_internal = link.asset.is_empty();
        let stack =
            if is_internal { Some(from.stack) } else { self.files.open(site.file, &link.asset, self.job)? };
        let Some(stack) = stack.filter(|_| !(is_internal && link.path.is_empty())) else { return Ok(None) };
        let layer = &self.files.opened[stack].layer;
        let default = layer.metadata("defaultPrim").and_then(|name| name.word());
        let default = default.or(layer.specs[0].order.first().map(|name| &**name)).unwrap_or_default();
        let path =
            if link.path.is_empty() { absolute("", default) } else { absolute(&from.path, &link.path) };
        let key = (stack, path.clone());
        let is_cycle = self.following.contains(&key) || (stack == from.stack && is_within(&from.path, &path));
        let mut target = self.root(stack)?;
        if !is_cycle {
            self.following.push(key);
            for name in path.split('/').skip(1) {
                self.choose_variants(&mut target, depth)?;
                target = self.descend(&target, name, depth)?;
            }
            self.following.pop();
        }
        if is_cycle || (target.sites.is_empty() && target.weaker.is_empty()) {
            // A class need not exist.
            if matches!(arc, Arc::Reference | Arc::Payload) {
                self.job.notes.add(BROKEN, format!("{}<{path}>", link.asset));
            }
            return Ok(None);
        }
        target.renaming =
            Some(Rc::new(Renaming { from: path, to: from.path.clone(), keeps_others: is_internal }));
        // Within one stack, the target's sites have their layers' offsets already.
        let own = if is_internal { Site { retime: Retime::default(), ..*site } } else { *site };
        (target.arc, target.retime) = (arc, self.retime(&own, link));
        Ok(Some(target))
    }

    /// Decides one variant set at a time, strongest first, since a variant may choose for later sets.
    fn choose_variants(&mut self, top: &mut Source, depth: usize) -> Result<()> {
        let mut route = Vec::new();
        while let Some(set) = self.next_undecided(top, &mut route)? {
            let choice = self.choice(top, &set.path)?;
            let depth = depth + route.len() + 1;
            let owner = route.drain(..).fold(&mut *top, |source, place| &mut source.weaker[place]);
            let Some(choice) = choice else { continue };
            let sites = self.sites_below(owner, &format!("{{{}={choice}}}", set.path));
            let mut variant =
                Source { arc: Arc::Variant, ..Source::new(owner.stack, owner.path.clone(), sites) };
            self.visit(&variant, depth)?;
            self.follow_arcs(&mut variant, depth)?;
            owner.weaker.push(variant);
            owner.sort();
        }
        Ok(())
    }

    /// Takes the strongest undecided set, and leaves the way to its source in `route`.
    fn next_undecided(&mut self, source: &mut Source, route: &mut Vec<usize>) -> Result<Option<Link>> {
        self.visit(source, route.len())?;
        if let Some(set) = source.undecided.pop() {
            return Ok(Some(set));
        }
        for (place, weaker) in source.weaker.iter_mut().enumerate() {
            route.push(place);
            if let Some(set) = self.next_undecided(weaker, route)? {
                return Ok(Some(set));
            }
            route.pop();
        }
        Ok(None)
    }

    fn choice(&mut self, top: &Source, set: &str) -> Result<Option<String>> {
        for opinion in self.opinions(top)? {
            let spec = &self.files.opened[opinion.file].layer.specs[opinion.spec];
            let choices = spec.fields.get("variantSelection").map_or(&[][..], |choices| choices.words());
            self.job.tally.table(choices.len(), size_of::<usize>())?;
            if let Some(pair) = choices.chunks_exact(2).find(|pair| &*pair[0] == set) {
                return Ok(Some(pair[1].to_string()));
            }
        }
        Ok(None)
    }

    /// Every spec that speaks for the prim, strongest first.
    pub fn opinions(&mut self, top: &Source) -> Result<Vec<Opinion>> {
        let mut opinions = Vec::new();
        let mut pending = vec![(top, Rc::<[Rc<Renaming>]>::from([]), Retime::default())];
        while let Some((source, outer, retime)) = pending.pop() {
            self.visit(source, outer.len())?;
            let renamings: Rc<[_]> = source.renaming.iter().chain(outer.iter()).cloned().collect();
            let (retime, path) = (retime.after(source.retime), Rc::<str>::from(source.path.as_str()));
            opinions.extend(source.sites.iter().map(|site| {
                let to_seconds =
                    Retime { offset: 0.0, scale: self.files.opened[site.file].layer.rate().recip() };
                let retime = retime.after(site.retime).after(to_seconds);
                Opinion {
                    file: site.file,
                    spec: site.spec,
                    path: path.clone(),
                    renamings: renamings.clone(),
                    retime,
                }
            }));
            pending.extend(source.weaker.iter().rev().map(|weaker| (weaker, renamings.clone(), retime)));
        }
        Ok(opinions)
    }
}
