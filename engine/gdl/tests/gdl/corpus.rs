//! Public games against the results of an independent reasoner.
//!
//! `AGON_GDL_ONLY` narrows a run to the games whose names contain it.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

use std::collections::BTreeSet;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

use agon_gdl::Path;
use serde_json::Value as Json;

use crate::{Table, source};

fn folder(name: &str) -> PathBuf {
    PathBuf::from(std::env::var("AGON_SHARED").expect("AGON_SHARED is set")).join("gdl").join(name)
}

/// The name and text of each sheet in a folder.
fn sheets(folder_name: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(folder(folder_name)).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        (name, String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned())
    };
    BTreeSet::from_iter(paths.map(read)).into_iter().collect()
}

fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().unwrap().iter()
}

fn texts(json: &Json) -> Vec<String> {
    items(json).map(|text| text.as_str().unwrap().to_owned()).collect()
}

fn numbers(json: &Json) -> Vec<u64> {
    items(json).map(|number| number.as_u64().unwrap()).collect()
}

fn folded(facts: Vec<String>) -> BTreeSet<String> {
    facts.iter().map(|fact| fact.to_lowercase()).collect()
}

fn compare(table: &mut Table, expected: &Json) {
    let roles: Vec<String> = table.game.info().seats.iter().map(|s| s.to_lowercase()).collect();
    assert_eq!(roles, texts(&expected["roles"]));
    assert_eq!(folded(table.facts()), folded(texts(&expected["init"])));
    let perft = numbers(&expected["perft"]);
    assert_eq!(table.perft(perft.len()), perft);
    for playout in items(&expected["playouts"]) {
        table.restart();
        for step in items(&playout["steps"]) {
            let counts: Vec<u64> = table.legal().iter().map(|moves| moves.len() as u64).collect();
            assert_eq!(counts, numbers(&step["legal_counts"]));
            table.play(&texts(&step["moves"]).join(" "));
        }
        assert!(table.machine.is_terminal());
        assert_eq!(folded(table.facts()), folded(texts(&playout["final"])));
        let points: Vec<u64> = table.points().iter().map(|points| *points as u64).collect();
        assert_eq!(points, numbers(&playout["goals"]));
    }
}

/// Runs `check` on every game, and names all that fail.
fn each_game(check: impl Fn(&str, &Json)) {
    let only = std::env::var("AGON_GDL_ONLY").unwrap_or_default();
    let mut games = sheets("games");
    games.retain(|(name, _)| only.split(',').any(|part| name.contains(part)));
    assert!(!games.is_empty());
    games.retain(|(name, text)| {
        let expected = fs::read(folder("expected").join(format!("{name}.json"))).unwrap();
        let expected = serde_json::from_slice(&expected).unwrap();
        let start = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| check(text, &expected)));
        println!("{name}: {} ms", start.elapsed().as_millis());
        outcome.is_err()
    });
    assert!(games.is_empty(), "{:?}", Vec::from_iter(games.iter().map(|(name, _)| name)));
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn the_prover_agrees_on_every_game() {
    each_game(|text, expected| {
        let game = agon_gdl::compile_for(source(text), Path::Prover);
        compare(&mut Table::new(game.unwrap_or_else(|errors| panic!("{errors}"))), expected);
    });
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn the_network_agrees_on_every_game_that_has_one() {
    each_game(|text, expected| match agon_gdl::compile_for(source(text), Path::Network) {
        Ok(game) => compare(&mut Table::new(game), expected),
        Err(_) => println!("no network for"),
    });
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn unsafe_sheets_are_refused_with_line_and_variable() {
    let invalid = sheets("invalid");
    assert!(!invalid.is_empty());
    for (name, text) in invalid {
        let message = agon_gdl::compile(source(&text)).err().expect(&name).to_string();
        assert!(message.contains("variable `?") && message.contains("game.kif:"), "{message}");
    }
}
