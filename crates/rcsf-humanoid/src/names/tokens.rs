//! Cuts a joint's name into words, whatever its style: `mixamorig:LeftUpLeg`, `thigh.L`, `左足`.

/// The words of a name in lower case. A namespace or path in front of it is dropped.
pub fn tokens(name: &str) -> Vec<String> {
    #[derive(Clone, Copy, PartialEq)]
    enum Class {
        Gap,
        Digit,
        Lower,
        Upper,
        Uncased,
    }
    let class = |c: char| match c {
        _ if c.is_numeric() => Class::Digit,
        _ if c.is_lowercase() => Class::Lower,
        _ if c.is_uppercase() => Class::Upper,
        _ if c.is_alphabetic() => Class::Uncased,
        _ => Class::Gap,
    };
    let own = name.rsplit([':', '|', '/']).find(|part| !part.is_empty()).unwrap_or_default();
    let mut words: Vec<String> = Vec::new();
    let mut before = Class::Gap;
    let mut chars = own.chars().peekable();
    while let Some(c) = chars.next() {
        let (this, next) = (class(c), chars.peek().map_or(Class::Gap, |&next| class(next)));
        let continues = match (before, this) {
            (Class::Upper, Class::Lower) => true,
            // The last capital of a run starts the next word: `LThigh`, `IKFoot`.
            (Class::Upper, Class::Upper) => next != Class::Lower,
            _ => before == this,
        };
        match words.last_mut() {
            _ if this == Class::Gap => {}
            Some(word) if continues => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        before = this;
    }
    words
}

/// Whether a word is a number.
pub fn is_number(word: &str) -> bool {
    word.chars().all(char::is_numeric)
}

/// Drops what an exporter added to most names: words in front (`Bip01`, `DEF`), and a serial number behind.
pub fn strip_shared_affixes(names: &mut [&mut Vec<String>], means_something: impl Fn(&str) -> bool) {
    let total = names.len();
    while let Some(shared) = majority(names.iter().filter_map(|name| name.first()), total).cloned() {
        if means_something(&shared) {
            break;
        }
        for name in names.iter_mut().filter(|name| name.first() == Some(&shared)) {
            name.remove(0);
        }
    }
    let serials = names.iter().filter_map(|name| name.last().filter(|word| is_number(word)));
    if serials.collect::<std::collections::HashSet<_>>().len() * 2 > total {
        for name in names {
            name.pop_if(|word| is_number(word));
        }
    }
}

/// The word that more than half of `total` names have.
fn majority<'a>(words: impl Iterator<Item = &'a String>, total: usize) -> Option<&'a String> {
    let mut counts = std::collections::HashMap::new();
    words.into_iter().find(|&word| {
        let count = counts.entry(word).or_insert(0);
        *count += 1;
        *count * 2 > total
    })
}
