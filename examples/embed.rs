//! Agon as a library: compiles rules, and referees a bot in Rust against one in Lua.

use agon_core::{Bot, Entrant, Language, Limits, Match, Playback, Seed, Source, Stop, Turn};
use agon_scripting::{Sandbox, Submission};

const RULES: &str = "
module Nim
  seats 2
  public dynamic sticks : 0..21 = 21
  dynamic winner : Seat

  controlled take : Seat -> 1..3
  legal(s, n) = n <= sticks

  agent for each Seat
    sticks := sticks - take(self),
    if take(self) = sticks then winner := self end
  end

  terminal = sticks = 0
  score(s) = if s = winner then 1 else 0 end
end";

const PERFECT: &str = "function decide(game) return math.max(game.sticks % 4, 1) end";

/// Native bots are trusted: they have no sandbox, but the referee checks their moves too.
struct Random;

impl Bot for Random {
    fn start(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
        Ok(())
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        if let Some(mv) = turn.random_move() {
            turn.propose(mv);
        }
        Ok(())
    }
}

fn main() -> anyhow::Result<()> {
    let game = agon_asm::compile(Source::new(Language::Asm, "nim.asm", RULES), &mut |_| None)?;
    let perfect = Sandbox::new(game.clone()).compile(&Submission::single("perfect.lua", PERFECT));
    let entrants = vec![
        Entrant { name: "perfect".to_owned(), bot: perfect.bot() },
        Entrant { name: "random".to_owned(), bot: Box::new(Random) },
    ];
    let mut machine = game.machine();
    let record =
        Match::new(&*game, &mut *machine, entrants, Seed(7), Limits::of(game.info())).finish();
    Playback::verify(&*game, &mut *machine, &record)?;
    for seat in &record.seats {
        println!("{} has rank {}", seat.bot, seat.rank);
    }
    anyhow::ensure!(record.seats[0].rank == 1, "perfect play from 21 sticks wins");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
