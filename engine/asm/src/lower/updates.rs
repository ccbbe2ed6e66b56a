//! Updates: collected while rules that fire together are lowered, and turned into code after.
//!
//! The ledger in the host has the full semantics of update sets. Most updates bypass it: where
//! [no clash is possible](super::clashes) they are plain stores, [placed](super::placement) after
//! the last read of the old value.

use agon_core::{Span, Type};

use super::clashes::{self, ClashRisk};
use super::loops::{Fold, Loop};
use super::placement::{self, Timing};
use super::values::{Val, WordRanges};
use super::{Lower, Lowering, NoValue};
use crate::hir::{Change, Expr, StoredId};
use crate::ir::{ANY, Binary, Block, FALSE, Local, Op, Place, Problem, SiteKind, Statement, TRUE};
use crate::types::Range;

/// How many of the innermost bindings a clash shows.
const SHOWN_BINDINGS: usize = 8;
/// How many updates one rule in a loop can make, if its function has fewer locations.
const JOURNAL_ENTRIES: u64 = 1 << 17;

pub struct UpdateScope {
    updates: Vec<Update>,
    /// How many branches and loops were already open when the scope began.
    path: usize,
    loops: usize,
    /// How many sequences inside the scope are open.
    sequences: usize,
}

pub struct Update {
    pub span: Span,
    pub stored: StoredId,
    pub change: Change,
    pub address: Op,
    /// The cells of the new value, or the ordinal of the element.
    pub value: Vec<Op>,
    /// The ordinals of the arguments, and then of the element.
    pub keys: Vec<OffsetOrdinal>,
    pub path: Vec<(u32, bool)>,
    pub loops: Vec<Loop>,
    pub in_sequence: bool,
    site: Op,
    payload: Vec<Op>,
}

/// An ordinal as `base + offset`.
#[derive(Clone, Copy)]
pub struct OffsetOrdinal {
    pub base: Op,
    pub offset: i64,
    pub range: Range,
}

/// How one update is carried out.
pub struct UpdateStrategy {
    pub risk: ClashRisk,
    pub timing: Timing,
    /// The local that says whether it fired, or for a journal how many bytes that holds.
    tally: Local,
    journal: Option<(Place, i64)>,
}

impl<'a> Lower<'a> {
    /// Lowers rules that fire together, and makes their updates unless more rules fire with them.
    pub(super) fn together(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        if self.function.scope.is_some() {
            return lower(self);
        }
        let (first_local, path, loops) =
            (self.b.locals(), self.function.path.len(), self.function.loops.len());
        self.function.scope = Some(UpdateScope { updates: Vec::new(), path, loops, sequences: 0 });
        let lowered = self.block(lower);
        let updates = self.function.scope.take().map(|scope| scope.updates).unwrap_or_default();
        let (block, survives) = lowered?;
        self.commit(block, &updates, first_local, span)?;
        self.b.version += 1;
        survives.ok_or(NoValue::Dead)
    }

    /// Lowers a `seq` or `while`. Beside other rules it runs on the state as a trial, and then the
    /// ledger takes its updates back and adds them to theirs.
    pub(super) fn in_sequence(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        let Some(scope) = &mut self.function.scope else { return lower(self) };
        scope.sequences += 1;
        let result = self.event(span, SiteKind::Enter, &[]).and_then(|()| lower(self));
        self.function.scope.iter_mut().for_each(|scope| scope.sequences -= 1);
        self.b.version += 1;
        result.and_then(|()| self.event(span, SiteKind::Leave, &[]))
    }

    pub(super) fn update(
        &mut self,
        change: Change,
        stored: StoredId,
        arguments: &'a [Expr],
        value: &'a Expr,
        span: Span,
    ) -> Lowering<()> {
        let (place, mut codes) = self.location(stored, arguments)?;
        let (ty, new) = (&self.definitions.stored[stored].ty, self.kept(value)?);
        if change == Change::Assign {
            self.note_stored(stored, &new);
            let cells = self.cells(&new, ty, span)?;
            return self.record((change, stored, place), &codes, cells, span);
        }
        self.require(&new, value.span)?;
        let fits =
            if change == Change::Remove { self.fits(&new, &WordRanges::of(ty)) } else { TRUE };
        self.when(fits, |this| {
            let element = this.code(&new, &WordRanges::of(ty));
            codes.push(element);
            this.record((change, stored, place), &codes, vec![element], span)
        })
    }

    /// Notes that a stored function may get this value.
    pub(super) fn note_stored(&mut self, stored: StoredId, value: &Val) {
        if !self.plan.optional[stored] && self.defined(value) != TRUE {
            self.newly_optional.push(stored);
        }
    }

    fn record(
        &mut self,
        (change, stored, place): (Change, StoredId, Place),
        codes: &[Op],
        value: Vec<Op>,
        span: Span,
    ) -> Lowering<()> {
        let mut shown_values: Vec<(std::sync::Arc<str>, &Type, Val)> = Vec::new();
        for (routine, variable, value) in self.function.bindings.iter().rev() {
            let (name, ty) = &self.definitions.routines[*routine].variables[*variable];
            let is_new = !name.is_empty() && shown_values.iter().all(|(shown, ..)| shown != name);
            if is_new && shown_values.len() < SHOWN_BINDINGS && ty.width() <= 8 {
                shown_values.insert(0, (name.clone(), ty, value.clone()));
            }
        }
        shown_values.sort_by_key(|(name, ..)| &**name != "self");
        let shown_values: Vec<_> =
            shown_values.iter().map(|(name, ty, value)| (name.clone(), *ty, value)).collect();
        let (site, bindings) = self.site(span, SiteKind::Update(stored, change), &shown_values)?;
        let key = |code: &Op| {
            let (base, offset) = self.b.linear(*code);
            OffsetOrdinal { base, offset, range: self.b.range(*code) }
        };
        let keys = codes.iter().map(key).collect();
        let scope = self.function.scope.as_mut().expect("an update opens a scope");
        scope.updates.push(Update {
            span,
            stored,
            change,
            address: place.address,
            payload: [&[place.address], &value[..], &bindings[..]].concat(),
            value,
            keys,
            path: self.function.path[scope.path..].to_vec(),
            loops: self.function.loops[scope.loops..].to_vec(),
            in_sequence: scope.sequences > 0,
            site,
        });
        self.b.push(Statement::Update(scope.updates.len() - 1));
        Ok(())
    }

    fn is_large_set(&self, stored: StoredId) -> bool {
        matches!(self.definitions.stored[stored].ty, Type::Set(_))
            && self.plan.layout.regions[stored].cells.count > 1
    }

    fn commit(
        &mut self,
        mut block: Block,
        updates: &[Update],
        first_local: Local,
        span: Span,
    ) -> Lowering<()> {
        // A large set's value lies in scratch memory, which the next round of a loop reuses.
        let needs_ledger = |update: &Update| {
            !self.optimises()
                || update.in_sequence
                || self.is_large_set(update.stored)
                    && update.change == Change::Assign
                    && !update.loops.is_empty()
        };
        let verdicts = clashes::clash_risk(updates, needs_ledger);
        let timings = placement::place(&mut block, updates, &verdicts);
        let uses_ledger = self.b.variable(FALSE);
        let mut strategies = Vec::new();
        for ((update, risk), timing) in updates.iter().zip(verdicts).zip(timings) {
            let journal =
                if timing == Timing::Journal { Some(self.journal(update)?) } else { None };
            // Else a local that is set in one branch only would seem to live on from the last step.
            let operands = if risk == ClashRisk::Ledger || journal.is_some() {
                &[][..]
            } else {
                &update.payload
            };
            for local in operands
                .iter()
                .filter_map(|op| if let Op::Local(local) = op { Some(*local) } else { None })
            {
                if local >= first_local {
                    self.b.push(Statement::Assign(local, FALSE));
                }
            }
            strategies.push(UpdateStrategy {
                risk,
                timing,
                tally: self.b.variable(FALSE),
                journal,
            });
        }
        let block = self.expand(block, updates, &strategies, uses_ledger)?;
        self.b.append(block);
        for (update, strategy) in updates.iter().zip(&strategies) {
            self.flush_journal(update, strategy)?;
        }
        if strategies.iter().any(|strategy| strategy.risk == ClashRisk::Ledger) {
            let used = self.b.read(uses_ledger, (0, 1));
            self.when(used, |this| this.event(span, SiteKind::Apply, &[]))?;
        }
        Ok(())
    }

    /// Replaces the marks of updates by code. A number past the updates marks a late store.
    fn expand(
        &mut self,
        block: Block,
        updates: &[Update],
        strategies: &[UpdateStrategy],
        uses_ledger: Local,
    ) -> Lowering<Block> {
        let mut expanded = Vec::with_capacity(block.len());
        for statement in block {
            let mut inner =
                |block| crate::with_stack(|| self.expand(block, updates, strategies, uses_ledger));
            match statement {
                Statement::If(condition, then, otherwise) => {
                    expanded.push(Statement::If(condition, inner(then)?, inner(otherwise)?))
                }
                Statement::Loop(body) => expanded.push(Statement::Loop(inner(body)?)),
                Statement::Update(index) => {
                    let (code, _) = self.block(|this| match index.checked_sub(updates.len()) {
                        Some(index) => this.store_late(&updates[index], &strategies[index]),
                        None => this.fire(index, updates, strategies, uses_ledger),
                    })?;
                    expanded.extend(code);
                }
                other => expanded.push(other),
            }
        }
        Ok(expanded)
    }

    fn fire(
        &mut self,
        index: usize,
        updates: &[Update],
        strategies: &[UpdateStrategy],
        uses_ledger: Local,
    ) -> Lowering<()> {
        let (update, strategy) = (&updates[index], &strategies[index]);
        let ClashRisk::Direct { rivals } = &strategy.risk else {
            self.tell_host(update.site, &update.payload);
            self.b.push(Statement::Assign(uses_ledger, TRUE));
            return Ok(());
        };
        for &rival in rivals {
            self.guard(&updates[rival], strategies[rival].tally, update)?;
        }
        if let Some((place, capacity)) = strategy.journal {
            let used = self.b.read(strategy.tally, (0, capacity));
            let has_room = self.b.with(Binary::Lt, used, capacity);
            self.check(has_room, update.span, || Problem::TooManyUpdates, None)?;
            let entry = &update.payload[..=update.value.len()];
            self.store_words(Place { address: used, ..place }, entry);
            let used = self.b.with(Binary::Add, used, 8 * entry.len() as i64);
            self.b.push(Statement::Assign(strategy.tally, used));
            return Ok(());
        }
        self.b.push(Statement::Assign(strategy.tally, TRUE));
        if strategy.timing == Timing::Now {
            self.store(update.stored, update.change, update.address, &update.value);
        }
        Ok(())
    }

    /// If an earlier update has hit the same place, lets the ledger judge the two.
    fn guard(&mut self, earlier: &Update, fired: Local, later: &Update) -> Lowering<()> {
        let always = later.path.starts_with(&earlier.path);
        let fired = if always { TRUE } else { self.b.read(fired, (0, 1)) };
        let same = self.b.binary(Binary::Eq, earlier.address, later.address);
        let mut meets = self.b.binary(Binary::And, fired, same);
        if earlier.change != Change::Assign && later.change != Change::Assign {
            let same = self.b.binary(Binary::Eq, earlier.value[0], later.value[0]);
            meets = self.b.binary(Binary::And, meets, same);
        }
        self.when(meets, |this| {
            this.event(later.span, SiteKind::Enter, &[])?;
            [earlier, later].iter().for_each(|update| this.tell_host(update.site, &update.payload));
            this.event(later.span, SiteKind::Discard, &[])
        })
    }

    fn store_late(&mut self, update: &Update, strategy: &UpdateStrategy) -> Lowering<()> {
        let fired = if strategy.timing == Timing::Later {
            TRUE
        } else {
            self.b.read(strategy.tally, (0, 1))
        };
        self.when(fired, |this| {
            this.store(update.stored, update.change, update.address, &update.value);
            Ok(())
        })
    }

    pub(super) fn store(&mut self, stored: StoredId, change: Change, address: Op, value: &[Op]) {
        let region = self.plan.layout.regions[stored];
        let place = Place { address, offset: region.offset, region: None };
        match change {
            Change::Assign if self.is_large_set(stored) => {
                self.copy(place, Place::at(value[0]), region.cells.size())
            }
            Change::Assign if value.len() == 1 => self.b.store(place, region.cells.bytes, value[0]),
            Change::Assign => self.store_words(place, value),
            _ => self.change_bit(place, region.cells.bytes, value[0], change == Change::Insert),
        }
    }

    /// Room for all that an update in a loop can store, and its size.
    fn journal(&mut self, update: &Update) -> Lowering<(Place, i64)> {
        let rounds = update.loops.iter().map(|each| each.rounds).fold(1, u64::saturating_mul);
        let entries = rounds
            .min(JOURNAL_ENTRIES.max(self.plan.layout.regions[update.stored].locations.into()));
        let bytes = entries * 8 * (1 + update.value.len() as u64);
        Ok((self.scratch(bytes.try_into().unwrap_or(u32::MAX), update.span)?, bytes as i64))
    }

    fn flush_journal(&mut self, update: &Update, strategy: &UpdateStrategy) -> Lowering<()> {
        let Some((place, capacity)) = strategy.journal else { return Ok(()) };
        let (used, words) =
            (self.b.read(strategy.tally, (0, capacity)), 1 + update.value.len() as u32);
        let any = self.b.with(Binary::Ne, used, 0);
        self.when(any, |this| {
            let mut store = |this: &mut Self, none, address| {
                let entry: Vec<Op> = (0..words)
                    .map(|word| this.b.load(Place { address, ..place.plus(8 * word) }, 8, ANY))
                    .collect();
                this.store(update.stored, update.change, entry[0], &entry[1..]);
                let next = this.b.with(Binary::Add, address, (8 * words).into());
                Ok(([this.b.binary(Binary::Eq, next, used), next], none))
            };
            this.repeat(FALSE, Vec::new(), &Fold::new(update.span, 0, Vec::new()), &mut store)
                .map(drop)
        })
    }
}
