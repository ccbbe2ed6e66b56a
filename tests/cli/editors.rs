//! The grammar for editors is in step with the parser.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::repository;

fn is_word(text: &&str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Most keywords are not reserved and so in no list, but the parser spells each as a string.
fn keywords_of_the_parser() -> BTreeSet<String> {
    let files = fs::read_dir(repository("engine/asm/src/syntax")).unwrap();
    let code: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    code.split('"').filter(is_word).map(str::to_owned).collect()
}

/// The alternatives of the patterns that start with `\b(one|another)`.
fn keywords_of_the_grammar() -> BTreeSet<String> {
    let text = fs::read_to_string(repository("editors/vscode/asm.tmLanguage.json")).unwrap();
    let grammar: Value = serde_json::from_str(&text).unwrap();
    let patterns = grammar["patterns"].as_array().unwrap().iter();
    patterns
        .filter(|pattern| pattern["name"] != "variable.language.agon-asm")
        .filter_map(|pattern| pattern["match"].as_str()?.strip_prefix(r"\b(")?.split_once(')'))
        .flat_map(|(alternatives, _)| alternatives.split('|').map(str::to_owned))
        .collect()
}

#[test]
fn the_grammar_has_exactly_the_parsers_keywords() {
    let (parser, grammar) = (keywords_of_the_parser(), keywords_of_the_grammar());
    assert!(parser.contains("ifnone") && parser.contains("into"), "{parser:?}");
    assert_eq!(Vec::from_iter(parser.symmetric_difference(&grammar)), Vec::<&String>::new());
}
