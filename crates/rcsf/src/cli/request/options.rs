//! From options by name to the words of a command line.

use clap::{Arg, ArgAction};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::cli::batch;
use crate::{Error, ErrorKind, Result};

/// Stands for the arguments that have no flag.
pub const INPUT: &str = "input";

pub fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOption, cause)
}

/// One option of a command, as its help has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OptionInfo {
    /// Its key in a [`Request`](crate::Request), such as `root_motion`.
    pub name: String,
    /// What it does.
    pub help: String,
    /// Whether it is only on or off.
    pub is_switch: bool,
    /// Whether it takes a list.
    pub is_list: bool,
    /// The only values that it takes, if they are few.
    pub choices: Vec<String>,
    /// Its value when it is not given, if that is always the same.
    pub default: Option<String>,
}

/// The flag of an option that a request takes. Those on batches, the terminal and the disk are the command's alone.
fn flag(arg: &Arg) -> Option<&str> {
    let is_the_commands =
        arg.get_help_heading() == Some(batch::HEADING) || (arg.is_global_set() && arg.get_id() != "limit");
    arg.get_long().filter(|_| !is_the_commands)
}

fn is_switch(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::SetTrue)
}

fn is_list(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::Append)
}

pub fn described<'a>(known: impl IntoIterator<Item = &'a Arg>) -> Vec<OptionInfo> {
    let describe = |arg: &Arg| {
        let choices = if is_switch(arg) { Vec::new() } else { arg.get_possible_values() };
        Some(OptionInfo {
            name: flag(arg)?.replace('-', "_"),
            help: arg.get_help().map(ToString::to_string).unwrap_or_default(),
            is_switch: is_switch(arg),
            is_list: is_list(arg),
            choices: choices.iter().map(|choice| choice.get_name().to_owned()).collect(),
            default: arg.get_default_values().first().map(|value| value.to_string_lossy().into_owned()),
        })
    };
    known.into_iter().filter_map(describe).collect()
}

/// The inputs, and then the flags in the order given.
pub fn words(options: &Map<String, Value>, known: &[&Arg]) -> Result<Vec<String>> {
    let (mut inputs, mut flags) = (Vec::new(), Vec::new());
    for (key, value) in options {
        if key == INPUT {
            inputs = items(value).iter().map(|input| word(key, input)).collect::<Result<_>>()?;
            continue;
        }
        // Python cannot have `as` or `with` for a keyword, and adds an underscore.
        let name = key.trim_end_matches('_').replace('_', "-");
        let arg = find(known, &name).ok_or_else(|| {
            let names =
                Vec::from_iter(described(known.iter().copied()).into_iter().map(|option| option.name));
            invalid(format!("there is no option {key:?} here"))
                .with_remedy(format!("Choose from {}", names.join(", ")))
        })?;
        let may_stand_alone = is_switch(arg) || arg.is_require_equals_set();
        match value {
            Value::Bool(true) if may_stand_alone => flags.push(format!("--{name}")),
            Value::Bool(false) if may_stand_alone => {
                flags.extend(find(known, &format!("no-{name}")).map(|_| format!("--no-{name}")));
            }
            _ if is_switch(arg) => {
                return Err(invalid(format!("{key} is true or false, and cannot be {value}")));
            }
            _ => {
                for value in values(key, arg, value)? {
                    match may_stand_alone || value.starts_with('-') {
                        true => flags.push(format!("--{name}={value}")),
                        false => flags.extend([format!("--{name}"), value]),
                    }
                }
            }
        }
    }
    let look_like_flags = inputs.iter().any(|input: &String| input.starts_with('-'));
    Ok(if look_like_flags {
        [flags, vec!["--".to_owned()], inputs].concat()
    } else {
        [inputs, flags].concat()
    })
}

fn find<'a>(known: &[&'a Arg], name: &str) -> Option<&'a Arg> {
    let answers = |arg: &&Arg| {
        flag(arg)
            .is_some_and(|flag| flag == name || arg.get_all_aliases().is_some_and(|all| all.contains(&name)))
    };
    known.iter().copied().find(answers)
}

/// One for each time that the flag is given.
fn values(key: &str, arg: &Arg, value: &Value) -> Result<Vec<String>> {
    let is_range = arg.get_value_names().is_some_and(|names| names[0].contains(".."));
    let end = |end: &Value| if end.is_null() { Ok(String::new()) } else { word(key, end) };
    match value {
        Value::Object(pairs) if arg.get_id() == "limit" => {
            let pair = |(name, most): (&String, &Value)| {
                Ok(format!("{}={}", name.replace('_', "-"), word(key, most)?))
            };
            pairs.iter().map(pair).collect()
        }
        _ if is_list(arg) => items(value).iter().map(|item| word(key, item)).collect(),
        Value::Array(ends) if is_range && ends.len() == 2 => {
            Ok(vec![format!("{}..{}", end(&ends[0])?, end(&ends[1])?)])
        }
        _ => Ok(vec![word(key, value)?]),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn word(key: &str, value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        // Rust prints 30.0 as 30, which a count takes too.
        Value::Number(number) if number.is_f64() => Ok(number.as_f64().unwrap_or_default().to_string()),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(invalid(format!("{key} takes text or a number, and cannot be {value}"))),
    }
}
