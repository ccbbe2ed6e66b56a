//! Runs a bot that is written in ASM, on fuel. It sees the game only through its [`BotHost`].

use std::sync::Arc;

use agon_core::{Chance, RuleError, Shape, SourceFile, Span, Type, UNDEF, Value, Word};
use scoped_tls_hkt::scoped_thread_local;
use wasmtime::{Caller, Memory, Trap};

use super::code::Code;
use super::instance::{Host, Instance, Schema, put_words, words};
use crate::hir::{BotProgram, Definitions};
use crate::ir::SiteKind;
use crate::layout::{self, Cells, Layout};
use crate::questions::Question;

/// WebAssembly instructions per unit of fuel. Our code keeps every value in a local, so it has
/// more of them than a C compiler's.
const INSTRUCTIONS_PER_FUEL: u64 = 12;
/// The fuel for an update that goes through the ledger, and for each of its words.
const UPDATE_FUEL: (u64, u64) = (30, 1);

/// What a bot can do beyond its own state.
pub trait BotHost {
    /// Answers one of [`BotCode::questions`] about a state, where 0 is the real one, and appends the
    /// words of the result. Takes the price from `fuel`, and gives `None` to stop the bot.
    fn ask(
        &mut self,
        question: usize,
        state: Word,
        arguments: &[Value],
        result: &mut Vec<Word>,
        fuel: &mut i64,
        at: Span,
    ) -> Option<()>;
    /// Prints, if the shape has no kind, or else marks the board. Gives the price.
    fn show(&mut self, shape: Shape) -> u64;
}

scoped_thread_local!(static mut BOT_HOST: for<'a> &'a mut (dyn BotHost + 'a));

struct CompiledBot {
    program: BotProgram,
    layout: Layout,
    code: Arc<Code>,
    files: Vec<SourceFile>,
    memory: u64,
}

impl Schema for CompiledBot {
    fn definitions(&self) -> &Definitions {
        &self.program.definitions
    }

    fn layout(&self) -> &Layout {
        &self.layout
    }
}

/// A compiled bot.
#[derive(Clone)]
pub struct BotCode(Arc<CompiledBot>);

/// A bot in one match.
pub struct BotMachine {
    code: Arc<CompiledBot>,
    instance: Instance,
}

/// What came of running a bot once.
pub struct BotOutcome {
    pub fuel: u64,
    /// What it set its controlled function to, even if it then failed.
    pub chosen_move: Option<Value>,
    pub failure: Option<BotFailure>,
}

pub enum BotFailure {
    OutOfFuel,
    /// Its [`BotHost`] stopped it.
    Stopped,
    Error(RuleError),
}

#[derive(Debug, thiserror::Error)]
#[error("the bot was stopped")]
struct StoppedByHost;

impl BotCode {
    pub(crate) fn new(program: BotProgram, files: Vec<SourceFile>) -> Result<BotCode, RuleError> {
        let (plan, units) = crate::lower::settle(&program.definitions, true, |plan| {
            [crate::lower::bot_unit(&program, plan)]
        })?;
        let (code, memory) = (
            Arc::new(Code::new(&units[0], true)?),
            u64::from(units[0].stack_base + units[0].stack_bytes),
        );
        Ok(BotCode(Arc::new(CompiledBot { program, layout: plan.layout, code, files, memory })))
    }

    /// The bot's files, which spans point into.
    pub fn files(&self) -> &[SourceFile] {
        &self.0.files
    }

    /// All that it may ask of its [`BotHost`].
    pub fn questions(&self) -> &[Question] {
        &self.0.program.definitions.external
    }

    /// The declaration of its agent.
    pub fn agent(&self) -> Span {
        self.0.program.definitions.routines[self.0.program.decide].span
    }

    /// The first rule that updates its controlled function.
    pub fn where_it_moves(&self) -> Option<Span> {
        let BotProgram { definitions, decide, chosen_move, .. } = &self.0.program;
        definitions
            .effects([*decide])
            .updates
            .into_iter()
            .find(|(stored, _)| stored == chosen_move)
            .map(|(_, span)| span)
    }

    /// The bytes of memory that it has, which never grow.
    pub fn memory(&self) -> u64 {
        self.0.memory
    }

    pub fn machine(&self, chance: Chance) -> BotMachine {
        let mut instance = Instance::new(self.0.clone(), self.0.code.clone());
        let host = instance.store.data_mut();
        host.bot_events = Some(event);
        host.chance = chance;
        BotMachine { code: self.0.clone(), instance }
    }
}

impl BotMachine {
    /// Fires the bot's agent, or with `starts` its `init` rules.
    pub fn run(&mut self, starts: bool, fuel: u64, bot_host: &mut dyn BotHost) -> BotOutcome {
        let (chosen_move, fuel) = (self.code.program.chosen_move, fuel.min(1 << 56));
        let (region, ty) = (
            self.code.layout.regions[chosen_move],
            &self.code.program.definitions.stored[chosen_move].ty,
        );
        let nothing = ty.count().map_or(vec![UNDEF; ty.width()], |count| vec![count as Word]);
        region.cells.write(self.instance.memory(), region.offset as usize, &nothing);
        self.instance
            .store
            .set_fuel(fuel * INSTRUCTIONS_PER_FUEL)
            .expect("a bot's engine counts fuel");
        let outcome = BOT_HOST.set(bot_host, || self.instance.try_call(usize::from(!starts), 0, 0));
        let failure = outcome.err().map(|error| match self.instance.explain(&error) {
            _ if error.downcast_ref() == Some(&Trap::OutOfFuel) => BotFailure::OutOfFuel,
            _ if error.is::<StoppedByHost>() => BotFailure::Stopped,
            explained => BotFailure::Error(explained),
        });
        let mut cells = region.cells.read(self.instance.memory(), region.offset as usize).collect();
        Cells::unpack(ty, &mut cells);
        let chosen_move =
            Some(ty.decode(&cells)).filter(|chosen_move| *chosen_move != Value::Undef && !starts);
        BotOutcome {
            fuel: fuel - self.instance.store.get_fuel().unwrap_or(0) / INSTRUCTIONS_PER_FUEL,
            chosen_move,
            failure,
        }
    }
}

/// Handles a bot's event, and charges for it.
fn event(caller: &mut Caller<'_, Host>, memory: Memory, number: usize) -> wasmtime::Result<()> {
    let instructions = caller.get_fuel()?;
    let (memory, host) = memory.data_and_store_mut(&mut *caller);
    let site = &host.code.sites[number];
    let (price, outcome) = match site.kind {
        SiteKind::External(question) => {
            let before = (instructions / INSTRUCTIONS_PER_FUEL) as i64;
            let mut fuel = before;
            let asked = ask(host.schema.definitions(), question, site.span, memory, &mut fuel);
            (before.abs_diff(fuel), asked.ok_or_else(|| StoppedByHost.into()))
        }
        SiteKind::Update(stored, _) => {
            let cells = host.schema.layout().regions[stored].cells.count;
            (UPDATE_FUEL.0 + UPDATE_FUEL.1 * u64::from(cells), host.event(number, memory))
        }
        _ => {
            let outcome = host.event(number, memory);
            let show = |shape| BOT_HOST.with(|bot_host| bot_host.show(shape));
            (host.shapes.pop().map_or(UPDATE_FUEL.0, show), outcome)
        }
    };
    let left = instructions.checked_sub(price.saturating_mul(INSTRUCTIONS_PER_FUEL));
    caller.set_fuel(left.unwrap_or(0))?;
    left.map_or_else(|| Err(Trap::OutOfFuel.into()), |_| outcome)
}

fn ask(
    definitions: &Definitions,
    question: usize,
    at: Span,
    memory: &mut [u8],
    fuel: &mut i64,
) -> Option<()> {
    let types = definitions.external[question].parameters.iter().map(|parameter| &parameter.ty);
    let width: usize = types.clone().map(Type::width).sum();
    let mut exchanged: Vec<Word> = words(memory, layout::EXCHANGE).take(1 + width).collect();
    let (state, arguments) = (exchanged[0], Type::decode_all(types, &exchanged[1..]));
    exchanged.clear();
    BOT_HOST
        .with(|bot_host| bot_host.ask(question, state, &arguments, &mut exchanged, fuel, at))?;
    put_words(memory, layout::EXCHANGE, exchanged);
    Some(())
}
