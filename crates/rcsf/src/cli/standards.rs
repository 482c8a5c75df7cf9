//! The `standards` command.

use std::path::PathBuf;

use crate::{Error, ErrorKind, Report, Result, Standard};
use clap::Args;
use serde_json::{Value, json};

use crate::cli::commands::{Done, Session};
use crate::cli::text::printable;

/// A spreadsheet runs a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];
/// A longer cell pushes its own row aside, and not every other.
const WIDEST_COLUMN: usize = 60;

#[derive(Args)]
pub struct Standards {
    /// List the joints of this standard: a name, a character's file, or a .toml table
    pub a: Option<PathBuf>,
    /// Map A's joints to this one's
    pub b: Option<PathBuf>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Write A as a TOML table, to edit and pass to --to
    #[arg(long, value_name = "FILE", requires = "a", conflicts_with = "b")]
    pub save_table: Option<PathBuf>,
}

impl Standards {
    pub fn run(&self, session: &Session) -> Result<Done> {
        let load = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| session.sources.standard(path, &session.budget)).transpose()
        };
        let (a, b) = (load(&self.a)?, load(&self.b)?);
        let mut report = Report::default();
        a.iter().chain(&b).for_each(|standard| report.absorb(standard.table_file().report, standard.name()));
        if let Some((a, path)) = a.as_ref().zip(self.save_table.as_ref()) {
            return session.save(a.table_file(), path, json!({}));
        }

        let (title, table, mut json) = match (a, b) {
            (Some(a), Some(b)) => mapping(&a, &b, self.csv),
            (Some(a), None) => joints(&a),
            _ => list()?,
        };
        json["findings"] = json!(report.findings());
        let text = if self.csv { table.csv()? } else { format!("{}\n\n{}", printable(&title), table.text()) };
        Ok(Done { text, json, report, ..Done::default() })
    }
}

/// A title, a table, and the same as JSON.
type Listing = (String, Table, Value);

fn list() -> Result<Listing> {
    let all =
        Standard::names().map(|name| Ok(Standard::named(name)?.summary())).collect::<Result<Vec<_>>>()?;
    let json = json!({ "standards": all });
    let table = Table::new(&["name", "joints", "with_role", "required", "title"], &json["standards"]);
    Ok((format!("{} standards", all.len()), table, json))
}

fn joints(standard: &Standard) -> Listing {
    let summary = standard.summary();
    let json = json!({ "name": summary.name, "title": summary.title, "joints": standard.joints() });
    let table = Table::new(&["name", "parent", "role", "required"], &json["joints"]);
    (format!("{}: {}, {} joints", summary.name, summary.title, summary.joints), table, json)
}

fn mapping(a: &Standard, b: &Standard, is_csv: bool) -> Listing {
    let mapping = a.mapping_to(b);
    let json = json!(mapping);
    let mut table = Table::new(&["role", "from", "to"], &json["joints"]);
    table.0[0][1..].clone_from_slice(&[printable(a.name()), printable(b.name())]);
    // CSV has no title to give the tier in.
    if is_csv {
        let cells = std::iter::once("tier".to_owned()).chain(std::iter::repeat(json["tier"].to_string()));
        table.0.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }
    let paired = mapping.joints.iter().filter(|joint| joint.from.is_some() && joint.to.is_some()).count();
    (
        format!("{} to {}: tier {}; {paired} joints in both", mapping.from, mapping.to, mapping.tier),
        table,
        json,
    )
}

/// Rows of printable cells, of which the first is the heading.
struct Table(Vec<Vec<String>>);

impl Table {
    /// These keys of each object in a list.
    fn new(keys: &[&str], objects: &Value) -> Self {
        let cell = |value: &Value| match value {
            Value::Null => String::new(),
            Value::Bool(holds) => if *holds { "yes" } else { "no" }.to_owned(),
            Value::String(text) => printable(text),
            other => other.to_string(),
        };
        let row = |object: &Value| keys.iter().map(|&key| cell(&object[key])).collect();
        let heading = keys.iter().map(|&key| key.to_owned()).collect();
        Self(std::iter::once(heading).chain(objects.as_array().into_iter().flatten().map(row)).collect())
    }

    fn text(&self) -> String {
        let width = |column: usize| self.0.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> =
            (0..self.0[0].len()).map(|column| width(column).min(WIDEST_COLUMN)).collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().map(|cell| if cell.is_empty() { "-" } else { cell });
            let line: String = cells.zip(&widths).map(|(cell, width)| format!("{cell:<width$}  ")).collect();
            format!("{}\n", line.trim_end())
        };
        self.0.iter().map(line).collect()
    }

    fn csv(&self) -> Result<String> {
        let inert = |cell: &String| {
            if cell.trim_start().starts_with(FORMULA_STARTS) { format!("'{cell}") } else { cell.clone() }
        };
        // Every cell is quoted, because some locales' spreadsheets also split at a semicolon.
        let mut bytes = Vec::new();
        let mut writer =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(&mut bytes);
        let written = self.0.iter().try_for_each(|row| writer.write_record(row.iter().map(inert)));
        written
            .map_err(|error| Error::new(ErrorKind::Io, format!("the CSV could not be written: {error}")))?;
        drop(writer);
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
