//! One running unit: its memory, and the host's side of its events and failures.

use std::sync::Arc;

use agon_core::{
    Chance, Diagnostic, Firing, Location, RuleError, Shape, Trace, Type, Update, Value, Word,
};
use wasmtime::{Caller, Func, Memory, Store, Trap, TypedFunc};

use super::code::Code;
use super::ledger::{Ledger, PendingUpdate};
use crate::hir::{Change, Definitions, StoredId};
use crate::ir::{Problem, Site, SiteKind};
use crate::layout::{self, Cells, Layout};

const LAPSED_MOVE: &str = "a move is defined only while its seat acts: `use Simultaneous` to make \
    all active agents act together, leave out seats that are not `active`, or keep the move in a `dynamic` function";

/// The most shapes in one scene.
const MAX_SHAPES: usize = 200_000;

/// Unwinds compiled code. The reason waits in the [`Host`].
#[derive(Debug, thiserror::Error)]
#[error("the rules failed")]
struct RulesFailed;

/// What the host knows of a program's state.
pub trait Schema: Send + Sync {
    fn definitions(&self) -> &Definitions;
    fn layout(&self) -> &Layout;

    /// The location numbered `index` of a stored function.
    fn location(&self, stored: StoredId, index: u64) -> Location {
        let (stored, mut words) = (&self.definitions().stored[stored], Vec::new());
        stored.arguments(index, &mut words);
        Location {
            name: stored.name.clone(),
            arguments: Type::decode_all(&stored.parameters, &words),
        }
    }
}

type EventHandler = fn(&mut Caller<'_, Host>, Memory, usize) -> wasmtime::Result<()>;

pub struct Host {
    pub schema: Arc<dyn Schema>,
    pub code: Arc<Code>,
    memory: Option<Memory>,
    ledger: Ledger,
    failure: Option<Diagnostic>,
    pub chance: Chance,
    pub trace: Option<Trace>,
    pub shapes: Vec<Shape>,
    /// In a bot, what takes the place of [`Host::event`].
    pub bot_events: Option<EventHandler>,
}

pub struct Instance {
    pub store: Store<Host>,
    memory: Memory,
    entries: Vec<TypedFunc<(Word, Word), Word>>,
}

/// The words in `memory` from `offset` on.
pub fn words(memory: &[u8], offset: u32) -> impl Iterator<Item = Word> {
    memory[offset as usize..].as_chunks().0.iter().map(|bytes| Word::from_le_bytes(*bytes))
}

pub fn put_words(memory: &mut [u8], offset: u32, words: impl IntoIterator<Item = Word>) {
    for (bytes, word) in memory[offset as usize..].as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = word.to_le_bytes();
    }
}

fn values(
    site: &Site,
    payload: &mut impl Iterator<Item = Word>,
    memory: &[u8],
) -> Vec<(Arc<str>, Value)> {
    site.shown.iter().map(|shown| (shown.name.clone(), shown.take(payload, memory))).collect()
}

impl Instance {
    pub fn new(schema: Arc<dyn Schema>, code: Arc<Code>) -> Instance {
        let host = Host {
            schema,
            code: code.clone(),
            memory: None,
            ledger: Ledger::default(),
            failure: None,
            chance: Chance::first_outcome(),
            trace: None,
            shapes: Vec::new(),
            bot_events: None,
        };
        let mut store = Store::new(code.module.engine(), host);
        // Laying out a bot's tables takes fuel, which is not its own. Rules count none.
        let _ = store.set_fuel(u64::MAX);
        let event = Func::wrap(&mut store, |mut caller: Caller<'_, Host>, site: Word| {
            let memory = caller.data().memory.expect("the memory is known before any call");
            if let Some(handle) = caller.data().bot_events {
                return handle(&mut caller, memory, site as usize);
            }
            let (memory, host) = memory.data_and_store_mut(&mut caller);
            host.event(site as usize, memory)
        });
        let draw = Func::wrap(&mut store, |mut caller: Caller<'_, Host>, count: Word| {
            caller.data_mut().chance.draw(count as u64) as Word
        });
        let instance =
            wasmtime::Instance::new(&mut store, &code.module, &[event.into(), draw.into()])
                .inspect_err(super::abort_if_out_of_memory)
                .expect("a unit can always start");
        let memory =
            instance.get_memory(&mut store, "memory").expect("every unit exports its memory");
        store.data_mut().memory = Some(memory);
        let entry = |number: usize| {
            instance
                .get_typed_func(&mut store, &number.to_string())
                .expect("entries take two words and give one")
        };
        let entries = (0..code.entries).map(entry).collect();
        Instance { store, memory, entries }
    }

    #[inline]
    pub fn memory(&mut self) -> &mut [u8] {
        self.memory.data_mut(&mut self.store)
    }

    #[inline]
    pub fn try_call(&mut self, entry: usize, a: Word, b: Word) -> wasmtime::Result<Word> {
        self.entries[entry].call(&mut self.store, (a, b))
    }

    #[inline]
    pub fn call(&mut self, entry: usize, a: Word, b: Word) -> Result<Word, RuleError> {
        self.try_call(entry, a, b).map_err(|error| self.explain(&error))
    }

    /// Like `call`, with `choose` drawing from `chance`.
    #[inline]
    pub fn call_with(
        &mut self,
        entry: usize,
        a: Word,
        chance: &mut Chance,
    ) -> Result<Word, RuleError> {
        std::mem::swap(&mut self.store.data_mut().chance, chance);
        let result = self.call(entry, a, 0);
        std::mem::swap(&mut self.store.data_mut().chance, chance);
        result
    }

    /// Why a call failed. The instance is ready for the next one afterwards.
    #[cold]
    pub fn explain(&mut self, error: &wasmtime::Error) -> RuleError {
        let (memory, host) = self.memory.data_and_store_mut(&mut self.store);
        host.ledger = Ledger::default();
        let site = words(memory, layout::FAILURE)
            .next()
            .and_then(|failure| host.code.sites.get((failure as usize).checked_sub(1)?));
        put_words(memory, layout::FAILURE, [0]);
        Box::new(match (host.failure.take(), site) {
            (Some(failure), _) => failure,
            (_, Some(site @ Site { kind: SiteKind::Failure(problem), .. })) => {
                let shown = values(site, &mut words(memory, layout::PAYLOAD), memory);
                let shown: Vec<_> = shown.into_iter().map(|(_, value)| value).collect();
                let mut error = problem.explain(site.span, &shown);
                if matches!(problem, Problem::Undefined)
                    && host.schema.definitions().reads_a_move(site.span)
                {
                    error.hints = vec![LAPSED_MOVE.to_owned()];
                }
                error
            }
            _ if error.downcast_ref() == Some(&Trap::StackOverflow) => {
                let definitions = host.schema.definitions();
                let recursive = (0..definitions.routines.len())
                    .find(|id| definitions.effects([*id]).calls.contains(id));
                let routine = &definitions.routines[recursive.unwrap_or(0)];
                Problem::TooDeep(routine.name.clone()).explain(routine.span, &[])
            }
            _ => Diagnostic::error(format!("the compiled rules failed: {error:#}")),
        })
    }
}

impl Host {
    pub fn event(&mut self, number: usize, memory: &mut [u8]) -> wasmtime::Result<()> {
        let site = &self.code.sites[number];
        let mut outcome = Ok(());
        match &site.kind {
            SiteKind::Update(stored, change) => {
                let entry = self.entry(number, *stored, *change, memory);
                if let Some(mut trace) = self.trace.take() {
                    trace.push(Firing { span: site.span, update: Some(self.decode(&entry)) });
                    self.trace = Some(trace);
                }
                outcome = self.ledger.add(entry);
            }
            SiteKind::Enter => self.ledger.enter(),
            SiteKind::Apply => self.ledger.apply(memory),
            SiteKind::Leave => outcome = self.ledger.leave(memory),
            SiteKind::Discard => self.ledger.forget(),
            SiteKind::Fired => self
                .trace
                .iter_mut()
                .for_each(|trace| trace.push(Firing { span: site.span, update: None })),
            SiteKind::Draw(_) if self.shapes.len() == MAX_SHAPES => {
                self.failure = Some(
                    Diagnostic::error(format!("this draws more than {MAX_SHAPES} shapes"))
                        .at(site.span),
                );
            }
            SiteKind::Draw(kind) => {
                self.shapes.push(Shape {
                    kind: kind.clone(),
                    attributes: values(site, &mut words(memory, layout::PAYLOAD), memory),
                });
            }
            SiteKind::Failure(_) | SiteKind::External(_) => {
                unreachable!("a failure traps, and bots ask elsewhere")
            }
        }
        if let Err(clash) = outcome {
            self.failure = Some(self.explain_clash(&clash, memory));
        }
        match self.failure {
            Some(_) => Err(RulesFailed.into()),
            None => Ok(()),
        }
    }

    fn entry(&self, site: usize, stored: StoredId, change: Change, memory: &[u8]) -> PendingUpdate {
        let (region, mut payload) =
            (self.schema.layout().regions[stored], words(memory, layout::PAYLOAD));
        let address = region.offset as usize + payload.next().unwrap_or(0) as usize;
        let is_set = matches!(self.schema.definitions().stored[stored].ty, Type::Set(_));
        let value = match change {
            Change::Assign if is_set && region.cells.count > 1 => {
                region.cells.read(memory, payload.next().unwrap_or(0) as usize).collect()
            }
            Change::Assign => payload.by_ref().take(region.cells.count as usize).collect(),
            _ => payload.by_ref().take(1).collect(),
        };
        let bindings = self.code.sites[site].shown.iter().map(|shown| shown.ty.width() + 1).sum();
        PendingUpdate {
            site,
            change,
            cells: region.cells,
            address,
            value,
            bindings: payload.take(bindings).collect(),
        }
    }

    /// An update's location, and the type of its values.
    fn target(&self, entry: &PendingUpdate) -> (Location, &Type) {
        let SiteKind::Update(stored, _) = self.code.sites[entry.site].kind else {
            unreachable!("entries come from updates")
        };
        let region = self.schema.layout().regions[stored];
        let index = (entry.address as u32 - region.offset) / region.cells.size();
        (self.schema.location(stored, index.into()), &self.schema.definitions().stored[stored].ty)
    }

    fn decode(&self, entry: &PendingUpdate) -> Update {
        let (location, ty) = self.target(entry);
        let element = || crate::types::element(ty).nth(entry.value[0] as u64);
        match entry.change {
            Change::Insert => Update::Insert(location, element()),
            Change::Remove => Update::Remove(location, element()),
            Change::Assign => {
                let mut words = entry.value.clone();
                Cells::unpack(ty, &mut words);
                Update::Assign(location, ty.decode(&words))
            }
        }
    }

    fn explain_clash(&self, clash: &[PendingUpdate; 2], memory: &[u8]) -> Diagnostic {
        let mut error =
            Diagnostic::error(format!("two updates of {} clash", self.target(&clash[0]).0));
        for entry in clash {
            let site = &self.code.sites[entry.site];
            let bindings = values(site, &mut entry.bindings.iter().copied(), memory);
            let bindings: Vec<String> =
                bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            let context = if bindings.is_empty() {
                String::new()
            } else {
                format!(", where {}", bindings.join(", "))
            };
            error = error.label(site.span, format!("{}{context}", self.decode(entry)));
        }
        error.hint(
            "rules that fire together must agree: let only one fire, or order them with `seq`",
        )
    }
}
