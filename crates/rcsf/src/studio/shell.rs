//! A command line as it is typed: for PowerShell on Windows, and for a POSIX shell elsewhere.

/// PowerShell takes each of these for a single quote.
const POWERSHELL_QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];

pub fn line(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ")
}

fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./+".contains(letter);
    // PowerShell would take `--` for its own, and make a number of `1kb`.
    let is_powershells =
        cfg!(windows) && (word == "--" || word.starts_with(|first: char| first.is_ascii_digit()));
    if !word.is_empty() && word.chars().all(is_plain) && !is_powershells {
        return word.to_owned();
    }
    let escaped = match cfg!(windows) {
        true => POWERSHELL_QUOTES
            .into_iter()
            .fold(word.to_owned(), |word, quote| word.replace(quote, &String::from_iter([quote; 2]))),
        false => word.replace('\'', r"'\''"),
    };
    format!("'{escaped}'")
}
