//! Compares names and headings, however they were typed.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Only the letters and digits, without capitals and accents.
pub fn simplified(text: &str) -> String {
    let letters = text.nfkd().filter(|c| c.is_alphanumeric() && !is_combining_mark(*c));
    letters.flat_map(char::to_lowercase).collect()
}

/// A person's simplified name, starting from each of its words. So both `Ada King Lovelace` and
/// `Lovelace, Ada King` give Canvas's `lovelaceadaking`.
pub fn name_orders(name: &str) -> Vec<String> {
    const MAX_WORDS: usize = 12;
    let words = name.split(|c: char| c.is_whitespace() || c == ',').map(simplified);
    let words: Vec<String> = words.filter(|word| !word.is_empty()).collect();
    let from = |at: usize| [&words[at..], &words[..at]].concat().concat();
    (0..words.len().min(MAX_WORDS)).map(from).collect()
}

/// A cell as it looks, whichever spaces and accents it was typed with.
pub fn tidy(cell: &str) -> String {
    Vec::from_iter(crate::sheet::as_written(cell).split_whitespace()).join(" ").nfc().collect()
}
