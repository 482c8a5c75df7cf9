//! One libFuzzer target for all of rcsf's parsers. `RCSF_FUZZ_GROUP` names those to fuzz: see docs/fuzzing.md.

#![no_main]

mod case;
mod doll;
mod faults;
mod groups;
mod jobs;
mod packing;
mod seeds;

use std::env;
use std::path::Path;
use std::sync::LazyLock;

use case::Case;
use groups::{GROUPS, Group};

static GROUP: LazyLock<&Group> = LazyLock::new(|| {
    let name = env::var("RCSF_FUZZ_GROUP").unwrap_or_default();
    let names = GROUPS.each_ref().map(|group| group.name).join(", ");
    GROUPS
        .iter()
        .find(|group| group.name == name)
        .unwrap_or_else(|| panic!("RCSF_FUZZ_GROUP is none of {names}"))
});

/// Writes seeds, or the files of one input, if asked to. libFuzzer owns `main` and the arguments.
fn start() {
    if let Some(folder) = env::var_os("RCSF_FUZZ_SEED") {
        let more = env::var_os("RCSF_FUZZ_SEED_FROM");
        seeds::write(&GROUP, more.as_deref().map(Path::new), Path::new(&folder)).expect("seeds are written");
        std::process::exit(0);
    }
    if let Some(path) = env::var_os("RCSF_FUZZ_UNPACK") {
        let input = std::fs::read(path).expect("the input is read");
        let case = Case::decode(&GROUP, &input).expect("the input has its choices");
        for (name, bytes) in case.side_files().into_iter().chain([(case.name(), case.main_file())]) {
            let name = Path::new(&name).file_name().unwrap_or("unnamed".as_ref());
            std::fs::write(name, bytes).expect("the file is written");
        }
        println!("{}: {}", case.name(), jobs::describe(&case));
        std::process::exit(0);
    }
    faults::watch();
}

libfuzzer_sys::fuzz_target!(init: start(), |input: &[u8]| {
    if let Some(case) = Case::decode(&GROUP, input) {
        faults::record(input, || jobs::run(&case));
    }
});
