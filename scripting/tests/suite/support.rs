//! Plays matches between scripts.

use std::sync::{Arc, LazyLock};

use agon_core::{
    Entrant, FaultKind, Game, Language, Limits, Match, Record, SeatRecord, Seed, Source,
};
use agon_scripting::{Program, Sandbox, Submission};

pub type Rules = Arc<dyn Game>;

/// Two snakes, for two rounds.
pub static SNAKE: LazyLock<Rules> =
    LazyLock::new(|| compile(source("snake").with("seats", 2).with("rounds", 2)));

/// A game with a record whose fields are not in the order of the alphabet.
pub const ROOK: &str = "module Rook
    seats 1
    public dynamic at : (row : 1..8, column : 1..8) = (2, 5)
    controlled stay : Seat -> Bool
    agent for each Seat at := (1, 1) end
    terminal = at.row = 1
    score(s) = 0
  end";

/// The rules of a bundled game.
pub fn source(name: &str) -> Source {
    let (file, text) = agon_games::find(name).unwrap();
    Source::new(if file.ends_with(".asm") { Language::Asm } else { Language::Gdl }, file, text)
}

pub fn compile(source: Source) -> Rules {
    let compiled = match source.language {
        Language::Asm => agon_asm::compile(source, &mut |module| {
            let (name, text) = agon_games::find(&format!("{module}.asm"))?;
            Some(agon_core::SourceFile { name: name.into(), text: text.into() })
        }),
        Language::Gdl => agon_gdl::compile(source),
    };
    compiled.unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn asm(text: &str) -> Rules {
    compile(Source::new(Language::Asm, "test.asm", text))
}

pub fn lua(text: &str) -> Submission {
    Submission::single("bot.lua", text)
}

/// A bot whose `decide` has this body, from its first line on.
pub fn deciding(body: &str) -> Submission {
    lua(&format!("function decide(game) {body}\nend"))
}

/// One game's sandbox, and the limits of its matches.
pub struct Harness {
    pub game: Rules,
    pub limits: Limits,
    sandbox: Sandbox,
}

impl Harness {
    pub fn new(game: &Rules) -> Harness {
        let (limits, sandbox) = (Limits::of(game.info()), Sandbox::new(game.clone()));
        Harness { game: game.clone(), limits, sandbox }
    }

    pub fn compile(&self, submission: &Submission) -> Program {
        self.sandbox.compile(submission)
    }

    pub fn bundled(&self, name: &str) -> Program {
        let bot = agon_bots::find(self.game.info().name(), name).unwrap();
        self.compile(&Submission::single(bot.file(), bot.text))
    }

    pub fn play(&self, programs: &[&Program], seed: u128) -> Record {
        let entrant = |program: &&Program| Entrant { name: String::new(), bot: program.bot() };
        let entrants = programs.iter().map(entrant).collect();
        Match::new(&*self.game, &mut *self.game.machine(), entrants, Seed(seed), self.limits)
            .finish()
    }

    /// What becomes of a bot in the first seat, against `random` in the others.
    pub fn alone(&self, submission: &Submission, seed: u128) -> SeatRecord {
        let (own, random) = (self.compile(submission), self.bundled("random"));
        let mut programs = vec![&random; self.game.info().seats.len()];
        programs[0] = &own;
        let mut record = self.play(&programs, seed);
        assert!(!matches!(record.ending, agon_core::Ending::RuleFault(_)), "{:?}", record.ending);
        assert!(record.seats[1..].iter().all(|seat| seat.faults.is_empty()));
        record.seats.swap_remove(0)
    }

    /// The wins, draws and losses of one bot against another, who change seats after each match.
    /// Neither may have a fault.
    pub fn duel(&self, one: &Program, other: &Program, matches: u128) -> [u32; 3] {
        let mut tally = [0; 3];
        for seed in 0..matches {
            let own = seed as usize % 2;
            let record = self.play(&if own == 0 { [one, other] } else { [other, one] }, seed);
            assert_eq!(record.seats.iter().flat_map(|seat| &seat.faults).next(), None);
            tally[(1 + record.seats[own].rank - record.seats[1 - own].rank) as usize] += 1;
        }
        tally
    }
}

/// What a bot without faults printed up to the end of its first decision that printed anything.
#[track_caller]
pub fn printed(seat: &SeatRecord) -> String {
    assert_eq!(seat.faults, []);
    let step = seat.log.first().map(|line| line.step);
    let lines = seat.log.iter().filter(|line| Some(line.step) == step);
    lines.map(|line| line.text.replace('\t', " ")).collect::<Vec<_>>().join("\n")
}

#[track_caller]
pub fn prints(game: &Rules, body: &str, expected: &str) {
    assert_eq!(printed(&Harness::new(game).alone(&deciding(body), 1)), expected, "{body}");
}

/// Checks a bot's first fault. Its text is `file:line: message`.
#[track_caller]
pub fn has_fault(seat: &SeatRecord, kind: FaultKind, part: &str) {
    let fault = seat.faults.first().unwrap_or_else(|| panic!("no fault with `{part}`"));
    assert!(fault.kind == kind && fault.to_string().contains(part), "{}: {fault}", fault.kind);
}

#[track_caller]
pub fn faults(game: &Rules, body: &str, kind: FaultKind, part: &str) {
    has_fault(&Harness::new(game).alone(&deciding(body), 1), kind, part);
}
