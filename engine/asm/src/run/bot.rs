//! Runs a bot that is written in ASM, on fuel. It sees the game only through its [`Senses`].

use std::sync::Arc;

use agon_core::{Chance, RuleError, Shape, SourceFile, Span, Type, UNDEF, Value, Word};
use scoped_tls_hkt::scoped_thread_local;
use wasmtime::{Caller, Trap};

use super::code::Code;
use super::instance::{Host, Instance, Schema, put_words, words};
use crate::hir::{BotProgram, Definitions};
use crate::ir::SiteKind;
use crate::layout::{self, Cells, Layout};

/// WebAssembly instructions per unit of fuel. Our code keeps every value in a local, so it has
/// more of them than a C compiler's.
const INSTRUCTIONS_PER_FUEL: u64 = 9;
/// The fuel for an update that goes through the ledger, and for each of its words.
const UPDATE_FUEL: (u64, u64) = (30, 1);

/// What a bot can do beyond its own state. Each gives the fuel that it costs, or `None` to stop
/// the bot.
pub trait Senses {
    /// Reads one of the game's functions.
    fn call(
        &mut self,
        function: usize,
        arguments: &[Word],
        result: &mut [Word],
        at: Span,
    ) -> Option<u64>;
    fn seat(&mut self) -> Word;
    /// The ordinal of the standing move.
    fn standing_move(&mut self) -> Option<u64>;
    /// Sets the bit of each legal move.
    fn legal_moves(&mut self, set: &mut [Word]) -> u64;
    /// Prints, if the shape has no kind, or else marks the board.
    fn show(&mut self, shape: Shape) -> u64;
}

scoped_thread_local!(static mut SENSES: for<'a> &'a mut (dyn Senses + 'a));

struct Compiled {
    program: BotProgram,
    layout: Layout,
    code: Arc<Code>,
    files: Vec<SourceFile>,
    memory: u64,
}

impl Schema for Compiled {
    fn definitions(&self) -> &Definitions {
        &self.program.definitions
    }

    fn layout(&self) -> &Layout {
        &self.layout
    }
}

/// A compiled bot.
#[derive(Clone)]
pub struct BotCode(Arc<Compiled>);

/// A bot in one match.
pub struct BotMachine {
    code: Arc<Compiled>,
    instance: Instance,
}

/// What came of running a bot once.
pub struct Decision {
    pub fuel: u64,
    /// What it set its controlled function to, even if it then failed.
    pub wish: Option<Value>,
    pub failure: Option<BotFailure>,
}

pub enum BotFailure {
    OutOfFuel,
    /// Its [`Senses`] stopped it.
    Stopped,
    Error(RuleError),
}

#[derive(Debug)]
struct Stopped;

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the bot was stopped")
    }
}

impl std::error::Error for Stopped {}

impl BotCode {
    pub(crate) fn new(program: BotProgram, files: Vec<SourceFile>) -> Result<BotCode, RuleError> {
        let (plan, units) = super::game::settle(&program.definitions, true, |plan| {
            [crate::lower::bot_unit(&program, plan)]
        })?;
        let (code, memory) = (
            Arc::new(Code::new(&units[0], true)?),
            u64::from(units[0].stack_base + units[0].stack_bytes),
        );
        Ok(BotCode(Arc::new(Compiled { program, layout: plan.layout, code, files, memory })))
    }

    /// The bot's files, which spans point into.
    pub fn files(&self) -> &[SourceFile] {
        &self.0.files
    }

    /// The declaration of its agent.
    pub fn agent(&self) -> Span {
        self.0.program.definitions.routines[self.0.program.decide].span
    }

    /// The first rule that updates its controlled function.
    pub fn where_it_moves(&self) -> Option<Span> {
        let BotProgram { definitions, decide, wish, .. } = &self.0.program;
        definitions
            .effects([*decide])
            .updates
            .into_iter()
            .find(|(stored, _)| stored == wish)
            .map(|(_, span)| span)
    }

    /// The bytes of memory that it has, which never grow.
    pub fn memory(&self) -> u64 {
        self.0.memory
    }

    pub fn machine(&self, chance: Chance) -> BotMachine {
        let mut instance = Instance::new(self.0.clone(), self.0.code.clone());
        let host = instance.store.data_mut();
        (host.is_bot, host.chance) = (true, chance);
        BotMachine { code: self.0.clone(), instance }
    }
}

impl BotMachine {
    /// Fires the bot's agent, or with `starts` its `init` rules.
    pub fn run(&mut self, starts: bool, fuel: u64, senses: &mut dyn Senses) -> Decision {
        let (wish, fuel) = (self.code.program.wish, fuel.min(1 << 56));
        let (region, ty) =
            (self.code.layout.regions[wish], &self.code.program.definitions.stored[wish].ty);
        let nothing = ty.count().map_or(vec![UNDEF; ty.width()], |count| vec![count as Word]);
        region.cells.write(self.instance.memory(), region.offset as usize, &nothing);
        self.instance
            .store
            .set_fuel(fuel * INSTRUCTIONS_PER_FUEL)
            .expect("a bot's engine counts fuel");
        let outcome = SENSES.set(senses, || self.instance.try_call(usize::from(!starts), 0, 0));
        let failure = outcome.err().map(|error| match self.instance.explain(&error) {
            _ if error.downcast_ref() == Some(&Trap::OutOfFuel) => BotFailure::OutOfFuel,
            _ if error.is::<Stopped>() => BotFailure::Stopped,
            explained => BotFailure::Error(explained),
        });
        let mut cells = region.cells.read(self.instance.memory(), region.offset as usize).collect();
        Cells::unpack(ty, &mut cells);
        let wish = Some(ty.decode(&cells)).filter(|wish| *wish != Value::Undef && !starts);
        Decision {
            fuel: fuel - self.instance.store.get_fuel().unwrap_or(0) / INSTRUCTIONS_PER_FUEL,
            wish,
            failure,
        }
    }
}

/// Handles a bot's event, and gives the fuel that it costs.
pub(super) fn event(host: &mut Host, number: usize, memory: &mut [u8]) -> wasmtime::Result<u64> {
    let site = &host.code.sites[number];
    match site.kind {
        SiteKind::External(function) => {
            ask(host.schema.definitions(), function, site.span, memory).ok_or(Stopped.into())
        }
        SiteKind::Update(stored, _) => {
            let cells = host.schema.layout().regions[stored].cells.count;
            host.event(number, memory).map(|()| UPDATE_FUEL.0 + UPDATE_FUEL.1 * u64::from(cells))
        }
        _ => {
            host.event(number, memory)?;
            Ok(host
                .shapes
                .pop()
                .map_or(UPDATE_FUEL.0, |shape| SENSES.with(|senses| senses.show(shape))))
        }
    }
}

fn ask(definitions: &Definitions, index: usize, at: Span, memory: &mut [u8]) -> Option<u64> {
    let function = &definitions.external[index];
    let width = function.parameters.iter().map(|parameter| parameter.ty.width()).sum();
    let arguments: Vec<Word> = words(memory, layout::EXCHANGE).take(width).collect();
    let mut result = vec![
        if matches!(function.result, Type::Set(_)) { 0 } else { UNDEF };
        function.result.width()
    ];
    // The checker puts `self`, `move` and `legalMoves` after the game's own functions.
    let fuel = SENSES.with(|senses| match definitions.external.len() - index {
        3 => {
            result[0] = senses.seat();
            Some(1)
        }
        2 => {
            if let Some(ordinal) = senses.standing_move() {
                result.clear();
                function.result.push_nth(ordinal, &mut result);
            }
            Some(result.len() as u64)
        }
        1 => Some(senses.legal_moves(&mut result)),
        _ => senses.call(index, &arguments, &mut result, at),
    })?;
    put_words(memory, layout::EXCHANGE, result);
    Some(fuel)
}

pub(super) fn charge(caller: &mut Caller<'_, Host>, fuel: u64) -> wasmtime::Result<()> {
    let left = caller.get_fuel()?.checked_sub(fuel.saturating_mul(INSTRUCTIONS_PER_FUEL));
    caller.set_fuel(left.unwrap_or(0))?;
    left.map(drop).ok_or(Trap::OutOfFuel.into())
}
