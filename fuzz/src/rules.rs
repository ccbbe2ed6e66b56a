//! Any text gives rules or messages, and both ways of running the rules agree.

use std::sync::{Arc, LazyLock};

use agon_asm::{BotFailure, BotHost};
use agon_core::{Bot, Entrant, Limits, Match, Position, Stop, Turn, Value, Word};
use agon_core::{Chance, Diagnostics, Game, Language, Seed, Shape, Source, SourceFile, Span};
use agon_gdl::Evaluation;
use agon_runner::reference::Reference;
use agon_runner::rules;

use crate::transcript::{assert_agree, assert_is_the_users};

fn bundled(module: &str) -> Option<SourceFile> {
    rules::find_module(module, None)
}

fn file(name: &str, bytes: &[u8]) -> SourceFile {
    SourceFile { name: name.to_owned(), text: agon_runner::text::decode(bytes) }
}

/// The rules, and the scenarios that follow them after a form feed.
fn split(bytes: &[u8], language: Language, ending: &str) -> (Source, Option<SourceFile>) {
    let mut parts = bytes.splitn(2, |byte| *byte == b'\x0c');
    let files = vec![file(&format!("game.{ending}"), parts.next().unwrap_or_default())];
    let scenarios = parts.next().map(|text| file(&format!("game.test.{ending}"), text));
    (Source { language, files, settings: Vec::new() }, scenarios)
}

fn explained<T>(compiled: Result<T, Diagnostics>) -> Option<T> {
    let check = |mistakes: &Diagnostics| {
        assert!(!mistakes.items.is_empty(), "rules were refused without a message");
        mistakes.items.iter().for_each(|item| assert_is_the_users(item, &mistakes.files));
    };
    compiled.inspect_err(check).ok()
}

/// A match from each of the first positions can be judged.
fn try_positions(
    source: &Source,
    file: &SourceFile,
    count: Result<usize, Diagnostics>,
    compile: impl Fn(Source) -> Result<Position, Diagnostics>,
) {
    for index in 0..explained(count).unwrap_or(0).min(3) {
        let Some(position) = explained(compile(source.clone().at_position(file.clone(), index)))
        else {
            continue;
        };
        let (game, limits) = (&*position.game, Limits { steps: 5, ..Limits::DEFAULT });
        let idle = |name: &String| Entrant { name: name.clone(), bot: Box::new(IdleBot) };
        let entrants = game.info().seats.iter().map(idle).collect();
        let record = Match::new(game, &mut *game.machine(), entrants, Seed(0), limits).finish();
        position.judge(&record).expect("a match agrees with its own rules");
    }
}

/// It sets no move, so the referee picks one.
struct IdleBot;

impl Bot for IdleBot {
    fn start(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
        Ok(())
    }

    fn decide(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
        Ok(())
    }
}

pub fn asm(bytes: &[u8]) {
    let (mut source, scenarios) = split(bytes, Language::Asm, "asm");
    let Some(game) = explained(agon_asm::compile(source.clone(), &mut bundled)) else { return };
    if let Some(scenarios) = scenarios {
        let count = agon_asm::count_positions(&scenarios);
        try_positions(&source, &scenarios, count, |source| {
            agon_asm::compile_position(source, &mut bundled)
        });
        source.files.push(scenarios);
        explained(agon_asm::run_scenarios(source, &mut bundled));
    } else if let Some(plain) = explained(agon_asm::compile_unoptimised(source, &mut bundled)) {
        let _ = Reference::of(&game);
        assert_agree(&*game, &*plain);
    }
}

pub fn kif(bytes: &[u8]) {
    let (source, scenarios) = split(bytes, Language::Gdl, "kif");
    let compile = |path| explained(agon_gdl::compile_for(source.clone(), path));
    let Some(game) = compile(Evaluation::Prover) else { return };
    agon_gdl::warnings(&source).iter().for_each(|item| assert_is_the_users(item, &source.files));
    if let Some(scenarios) = scenarios {
        let _ = agon_gdl::why(&source, &[], None, &scenarios.text);
        let count = agon_gdl::count_positions(&scenarios);
        try_positions(&source, &scenarios, count, agon_gdl::compile_position);
        explained(agon_gdl::run_scenarios(source, &scenarios));
    } else {
        assert_agree(&*game, &*compile(Evaluation::Network).unwrap_or_else(|| game.clone()));
    }
}

/// BotHost that stop a bot when it first asks about the game.
struct Blind;

impl BotHost for Blind {
    fn ask(
        &mut self,
        _: usize,
        _: Word,
        _: &[Value],
        _: &mut Vec<Word>,
        _: &mut i64,
        _: Span,
    ) -> Option<()> {
        None
    }

    fn show(&mut self, _: Shape) -> u64 {
        1
    }
}

/// A bot in ASM, for each of a few games.
pub fn bot(bytes: &[u8]) {
    static GAMES: LazyLock<[Arc<dyn Game>; 3]> = LazyLock::new(|| {
        ["snake", "connect4", "river"].map(|game| rules::load(game, &[]).expect("it is bundled"))
    });
    for game in &*GAMES {
        let compiled = agon_asm::compile_bot(file("bot.asm", bytes), game.info(), &mut bundled);
        let Some(code) = explained(compiled) else { continue };
        let mut machine = code.machine(Chance::of_match(Seed(1)));
        for starts in [true, false, false] {
            if let Some(BotFailure::Error(error)) = machine.run(starts, 100_000, &mut Blind).failure
            {
                assert_is_the_users(&error, code.files());
            }
        }
    }
}
