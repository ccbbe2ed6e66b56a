//! Public games against the results of an independent reasoner.
//!
//! `AGON_GDL_ONLY` narrows a run to the games whose names contain one of its comma-separated parts.

#![allow(clippy::disallowed_methods, clippy::disallowed_macros)]

use std::collections::BTreeSet;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use agon_core::Playouts;
use agon_gdl::Evaluation;
use serde_json::Value as Json;

use crate::{TestMatch, source};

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

fn compare(table: &mut TestMatch, expected: &Json) {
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
        let batch = table.playouts(100, 10, true, 0).unwrap();
        assert_eq!(batch.points, Vec::from_iter(points.iter().map(|points| 100 * *points as i64)));
    }
}

/// Runs `check` on every game, and names all that fail. Returns the number of games.
fn each_game(check: impl Fn(&str, &Json)) -> usize {
    let only = std::env::var("AGON_GDL_ONLY").unwrap_or_default();
    let mut games = sheets("games");
    games.retain(|(name, _)| only.split(',').any(|part| name.contains(part)));
    let count = games.len();
    assert!(count > 0);
    games.retain(|(name, text)| {
        let expected = fs::read(folder("expected").join(format!("{name}.json"))).unwrap();
        let expected = serde_json::from_slice(&expected).unwrap();
        println!("{name}");
        catch_unwind(AssertUnwindSafe(|| check(text, &expected))).is_err()
    });
    assert!(games.is_empty(), "{:?}", Vec::from_iter(games.iter().map(|(name, _)| name)));
    count
}

/// Batches cannot be told their moves, so they are held to the statistics of single playouts.
fn compare_batches(table: &mut TestMatch) {
    const SINGLES: u128 = 64;
    const STEPS: u32 = 300;
    let figures = |totals: Playouts| [totals.steps as i64].into_iter().chain(totals.points);
    let single = |seed| Vec::from_iter(figures(table.playouts(1, STEPS, false, seed).unwrap()));
    let singles: Vec<Vec<i64>> = (0..SINGLES).map(single).collect();
    let batch = table.playouts(512, STEPS, true, 0).unwrap();
    for (figure, total) in figures(batch).enumerate() {
        let sample = || singles.iter().map(|figures| figures[figure] as f64);
        let mean = sample().sum::<f64>() / SINGLES as f64;
        let variance = sample().map(|one| (one - mean).powi(2)).sum::<f64>() / SINGLES as f64;
        // The constant allows for outcomes too rare to be in the sample.
        let tolerance =
            5.0 * (variance / SINGLES as f64).sqrt() + if figure == 0 { 0.05 * mean } else { 5.0 };
        let batch_mean = total as f64 / 512.0;
        assert!((batch_mean - mean).abs() <= tolerance, "figure {figure}: {batch_mean} for {mean}");
    }
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn the_prover_agrees_on_every_game() {
    each_game(|text, expected| compare(&mut TestMatch::on(Evaluation::Prover, text), expected));
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn the_network_agrees_on_every_game_that_has_one() {
    let grounded = AtomicUsize::new(0);
    let games = each_game(|text, expected| {
        let Ok(game) = agon_gdl::compile_for(source(text), Evaluation::Network) else {
            return println!("no network");
        };
        grounded.fetch_add(1, Ordering::Relaxed);
        let mut table = TestMatch::new(game);
        compare(&mut table, expected);
        table.restart();
        let proved = TestMatch::on(Evaluation::Prover, text).playouts(2, 300, false, 1);
        assert_eq!(table.playouts(2, 300, false, 1), proved);
        compare_batches(&mut table);
    });
    assert!(grounded.into_inner() >= games * 9 / 10, "nine games in ten have a network");
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn a_step_on_a_very_large_network_costs_more_than_the_weight() {
    let (_, text) = sheets("games").into_iter().find(|(name, _)| name == "racer").unwrap();
    let mut table = TestMatch::on(Evaluation::Adaptive, &text);
    table.machine.allow_loop_fuel(u64::MAX);
    let steps = table.playouts(3, 100, false, 0).unwrap().steps;
    let (weight, snapshot) = (table.game.info().weight, table.snapshot());
    assert!(table.machine.take_loop_fuel() > steps * weight);
    table.machine.allow_loop_fuel(u64::MAX);
    table.machine.load(&snapshot);
    assert!(table.machine.take_loop_fuel() > weight);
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
