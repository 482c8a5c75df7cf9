//! Builds the page with npm, in a copy of its source, since a build script may write only to `OUT_DIR`.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

const LOCK: &str = "package-lock.json";
const SOURCES: [&str; 6] = [".npmrc", "package.json", LOCK, "page", "tsconfig.json", "vite.config.ts"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    let Some(out) = env::var_os("OUT_DIR").filter(|_| env::var_os("CARGO_FEATURE_PAGE").is_some()) else {
        return ExitCode::SUCCESS;
    };
    let Err(error) = build(Path::new(&out)) else { return ExitCode::SUCCESS };
    eprintln!("The studio's page could not be built: {error}.");
    eprintln!("It needs Node.js 20.19 or later, with npm. Install that, or leave out the feature `studio`.");
    ExitCode::FAILURE
}

fn build(out: &Path) -> io::Result<()> {
    // Files that have left the source must leave the copy too.
    _ = fs::remove_dir_all(out.join("page"));
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        for file in files_at(Path::new(source))? {
            fs::create_dir_all(out.join(&file).parent().unwrap_or(out))?;
            // A plain copy would keep the permissions of a read-only source.
            fs::write(out.join(&file), fs::read(&file)?)?;
        }
    }
    let (lock, installed) = (fs::read(LOCK)?, out.join("node_modules").join(".rcsf-lock"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(out, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(out, &["run", "build"])?;

    let dist = out.join("dist");
    let row = |file: &PathBuf| {
        let name = file.strip_prefix(&dist).unwrap_or(file).to_string_lossy().replace('\\', "/");
        format!("({name:?}, include_bytes!(concat!(env!(\"OUT_DIR\"), \"/dist/\", {name:?}))),\n")
    };
    fs::write(out.join("page.rs"), format!("&[\n{}]\n", String::from_iter(files_at(&dist)?.iter().map(row))))
}

/// The file itself, or those below a folder in the order of their paths.
fn files_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        files.extend(files_at(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    // Cargo would read what npm prints on standard output as instructions.
    let status = Command::new(NPM).args(arguments).current_dir(folder).stdout(io::stderr()).status();
    match status.map_err(|error| io::Error::other(format!("npm could not be started: {error}")))? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("`npm {}` failed with {status}", arguments.join(" ")))),
    }
}
