//! One job for each of many files, on several threads, which can be stopped and run again.

mod derive;
mod names;
mod plan;
mod pool;
mod product;
mod recipe;
mod record;
mod report_file;
mod row;
mod shard;
mod summary;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use rcsf_scene::{Budget, Error, ErrorKind, Result};

use crate::folder::{Folder, Listings};
use crate::{Asset, LoadOptions};
use derive::Deriving;
use plan::{Item, Plan};
pub use product::Product;
pub use recipe::Recipe;
use report_file::ReportFile;
use row::Facts;
pub use row::{Row, Status};
pub use shard::Shard;
pub use summary::{Cause, FindingCount, Summary};

/// The stage whose [`Progress`](crate::Progress) counts a batch's files.
pub const BATCH_STAGE: &str = "running the batch";

/// How to run a batch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BatchOptions {
    /// Where the results go and what they depend on. With `None` nothing is saved, as when inspecting.
    pub recipe: Option<Recipe>,
    /// How each input is read.
    pub loading: LoadOptions,
    /// How many files are worked on at once. By default one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// The part of the inputs to take. By default all.
    pub shard: Option<Shard>,
    /// A JSON Lines file to write, with a [`Row`] for each input.
    pub report: Option<PathBuf>,
    /// Replaces files that no batch made, or that were edited since. An input is never replaced.
    pub force: bool,
}

/// Makes a [`Product`] of an input, given the name of its result's file and its own budget.
type Work<'a> = dyn Fn(&Asset, &str, &Budget) -> Result<Product> + Sync + 'a;

/// Loads each file, and each file below each folder, and saves what `work` makes of it.
///
/// `work` is given the input, the name of its result's file, and a budget whose time limit is that file's own. It is
/// not called for a result that is current. If it fails or panics, that is the file's [`Row`] and the rest go on.
/// `on_row` hears of each file on the calling thread, in the same order with any number of jobs.
///
/// The batch itself fails only if it cannot start, cannot write its report, or is cancelled.
///
/// ```
/// use rcsf::{Asset, BatchOptions, Budget, Product, Recipe, RetargetOptions};
///
/// # fn main() -> rcsf::Result<()> {
/// # let (clips, out) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples"), tempfile::tempdir().unwrap());
/// let (hero, how, mut options) = (Asset::mannequin(), RetargetOptions::default(), BatchOptions::default());
/// options.recipe = Some(Recipe::new(&out, "glb", format!("retarget {how:?}")).with_asset(&hero));
/// let work = |clip: &Asset, name: &str, budget: &Budget| {
///     let moving = rcsf::retarget([clip], &hero, &how, budget)?;
///     Ok(Product::from(moving.encode(name, budget)?).with_figures_of(&moving))
/// };
///
/// let first = rcsf::batch([clips], &options, &Budget::default(), work, |row| println!("{:?}", row.outputs))?;
/// let again = rcsf::batch([clips], &options, &Budget::default(), work, |_| {})?;
/// assert_eq!((again.done, again.current), (0, first.done));
/// # Ok(())
/// # }
/// ```
pub fn batch(
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    options: &BatchOptions,
    budget: &Budget,
    work: impl Fn(&Asset, &str, &Budget) -> Result<Product> + Sync,
    mut on_row: impl FnMut(&Row),
) -> Result<Summary> {
    let inputs: Vec<PathBuf> = inputs.into_iter().map(|input| input.as_ref().to_owned()).collect();
    run(&inputs, options, budget, &work, &mut on_row)
}

fn run(
    inputs: &[PathBuf],
    options: &BatchOptions,
    budget: &Budget,
    work: &Work<'_>,
    on_row: &mut dyn FnMut(&Row),
) -> Result<Summary> {
    let plan = Plan::of(inputs, options, budget)?;
    let items: Vec<&Item> = plan
        .items
        .iter()
        .filter(|item| options.shard.is_none_or(|shard| shard.holds(&item.relative())))
        .collect();
    let deriving =
        options.recipe.as_ref().map(|recipe| Deriving::new(recipe, &plan, options, budget)).transpose()?;
    let mut report = options.report.as_ref().map(|path| ReportFile::new(path, &plan, options)).transpose()?;
    let worker = Worker { deriving, loading: &options.loading, listings: Listings::default(), work };

    let mut summary = Summary::new(plan.report.clone());
    let of_a_file = budget.clone().with_one_thread();
    pool::in_order(
        items.len(),
        options.jobs,
        |index| {
            Row::new(items[index].path(), options.shard, worker.attempt(items[index], &of_a_file.timed()))
        },
        |finished| budget.checkpoint(BATCH_STAGE, finished, items.len()),
        |row| {
            summary.add(&row);
            on_row(&row);
            report.as_mut().map_or(Ok(()), |report| report.add(&row))
        },
    )?;
    report.map_or(Ok(()), ReportFile::commit)?;
    Ok(summary.sorted())
}

/// What the threads share.
struct Worker<'a> {
    deriving: Option<Deriving<'a>>,
    loading: &'a LoadOptions,
    listings: Listings,
    work: &'a Work<'a>,
}

impl Worker<'_> {
    fn attempt(&self, item: &Item, budget: &Budget) -> Result<Facts> {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.process(item, budget))).unwrap_or_else(|panic| {
            let said =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let cause = format!("the work on it panicked: {}", said.unwrap_or("no message"));
            Err(Error::new(ErrorKind::Internal, cause).with_remedy("This is a bug: report it, with the file"))
        });
        outcome.map_err(|error| error.in_file(item.path().display()))
    }

    fn process(&self, item: &Item, budget: &Budget) -> Result<Facts> {
        item.fault.clone().map_or(Ok(()), Err)?;
        let path = item.path();
        let mut folder = Folder::of(&path, &self.listings, budget).and(self.loading.textures.as_deref());
        let Some(deriving) = &self.deriving else {
            let asset = crate::load::load_in(&folder, &path, self.loading, budget)?;
            return Ok((self.work)(&asset, &item.name.to_string_lossy(), budget)?.facts());
        };
        let target = deriving.target(item)?;
        if let Some(facts) = deriving.current(&target, &folder, budget)? {
            return Ok(facts);
        }
        folder.trail = Some(Default::default());
        let asset = crate::load::load_in(&folder, &path, self.loading, budget)?;
        let product = (self.work)(&asset, &target.name(), budget)?;
        deriving.save(&target, folder.trail.unwrap_or_default().into_inner(), product, budget)
    }
}
