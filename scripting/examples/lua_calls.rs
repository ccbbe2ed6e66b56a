//! Measures what Agon gains by answering Lua bots without `mlua`'s safe API.
//!
//! The same bots play the same matches on the same interpreter and bot API: once in the sandbox,
//! and once through `mlua`. The second gets off lightly, since it keeps its state between matches,
//! has no limits, and converts only integers.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use agon_core::{Bot, Entrant, Game, Language, Limits, Match, Seed, Source, Stop, Turn};
use agon_scripting::api::{Answer, Api, BotSession, BotValue, Symbol, ValueView};
use agon_scripting::{Sandbox, Submission};
use mlua::{Function, Lua, LuaOptions, StdLib};

const RULES: &str = "module Counter
  seats 1
  public dynamic count : 0..1000 = 0
  public plus(n : 0..9999) = count + n
  controlled pick : Seat -> 1..2
  agent for each Seat count := count + 1 end
  terminal = count = 1000
  score(s) = 0
end";

/// Each call has its own argument, so that the sandbox cannot repeat an earlier answer.
fn script(calls: u32) -> String {
    format!("function decide(game) for n = 1, {calls} do game.plus(n) end return 1 end")
}

struct Integer(i64);

impl BotValue for Integer {
    const NOTHING: &'static str = "nil";

    fn view(&self) -> ValueView<'_> {
        ValueView::Int(self.0)
    }

    fn item(&self, _: usize) -> Option<Self> {
        None
    }

    fn field(&self, _: &Symbol) -> Option<Self> {
        None
    }

    fn fields(&self, _: usize) -> Vec<(String, Self)> {
        Vec::new()
    }
}

struct SafeBot {
    lua: Lua,
    decide: Function,
    game: mlua::Table,
    api: Rc<Api>,
    session: BotSession,
}

impl Bot for SafeBot {
    fn start(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
        Ok(())
    }

    /// A function that borrows the turn must be made anew in each decision's scope.
    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        let plus = self.api.find("plus").expect("the rules have `plus`");
        self.session.fuel = i64::MAX;
        let host = RefCell::new((&mut self.session, turn));
        let returned = self.lua.scope(|scope| {
            let function = scope.create_function(|_, n| {
                let (session, turn) = &mut *host.borrow_mut();
                match session.call(turn, None, plus, &[Integer(n)]) {
                    Ok(Answer::Words(_, words)) => Ok(words[0]),
                    other => Err(mlua::Error::runtime(format!("{other:?}"))),
                }
            })?;
            self.game.raw_set("plus", function)?;
            self.decide.call(&self.game)
        });
        let (session, turn) = host.into_inner();
        let concluded = session.conclude(turn, &Integer(returned.expect("the script runs")));
        concluded.map_err(|refusal| refusal.stop(turn, None))
    }
}

/// The nanoseconds of one step, in the fastest of several matches.
fn step_time(game: &dyn Game, bot: impl Fn() -> Box<dyn Bot>) -> f64 {
    let mut machine = game.machine();
    let limits = Limits { steps: 1000, ..Limits::of(game.info()) };
    let times = (0..30).map(|_| {
        let entrants = vec![Entrant { name: String::new(), bot: bot() }];
        let start = Instant::now();
        let record = Match::new(game, &mut *machine, entrants, Seed(1), limits).finish();
        assert_eq!((record.steps, &record.seats[0].faults[..]), (1000, &[][..]));
        start.elapsed().as_nanos() as f64 / 1000.0
    });
    times.fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const CALLS: u32 = 100;
    let game = agon_asm::compile(Source::new(Language::Asm, "counter.asm", RULES), &mut |_| None)?;
    let (sandbox, api) = (Sandbox::new(game.clone()), Rc::new(Api::new(game.clone())));
    let raw = [0, CALLS].map(|calls| {
        let program = sandbox.compile(&Submission::single("bot.lua", script(calls)));
        step_time(&*game, || program.bot())
    });
    let mut safe = [0.0; 2];
    for (time, calls) in safe.iter_mut().zip([0, CALLS]) {
        // Compiling refills this thread's fuel, on which `mlua`'s states run too.
        sandbox.compile(&Submission::single("bot.lua", ""));
        let lua = Lua::new_with(StdLib::NONE, LuaOptions::new())?;
        lua.load(script(calls)).exec()?;
        let (decide, table): (Function, _) = (lua.globals().get("decide")?, lua.create_table()?);
        *time = step_time(&*game, || {
            let (lua, decide, game) = (lua.clone(), decide.clone(), table.clone());
            let (api, session) = (api.clone(), BotSession::new(api.clone()));
            Box::new(SafeBot { lua, decide, game, api, session })
        });
    }
    for (name, [idle, busy]) in [("raw", raw), ("mlua", safe)] {
        let call = (busy - idle) / f64::from(CALLS);
        println!("{name:>4}: {idle:.0} ns a step without calls, {call:.0} ns a host call");
    }
    Ok(())
}
