//! Conditions on all values of a small type at once: what hand-written games do with bitboards.
//!
//! Each value of the type is a *lane*, one bit of a mask. Whatever depends on the lane but not on
//! the state is worked out now, lane by lane. `f(x) in S` then only moves bits of `S` to the lanes,
//! and all lanes whose bits move by the same distance share one shift. If a condition has any other
//! part, or one that could fail, the attempt is dropped and the caller emits a loop.

use std::collections::BTreeMap;
use std::rc::Rc;

use agon_core::Type;

use super::sets::Set;
use super::values::{Shape, Val};
use super::{Lower, Step, Stop};
use crate::hir::{Binders, Expr, ExprKind, Quantifier, SetOperator, Variable};
use crate::ir::{Binary, FALSE, Op, Statement, TRUE};

const MAX_LANES: i64 = 4096;
/// The most code for one condition, and the most elements of a set that it goes through.
const MAX_STATEMENTS: u32 = 2500;
const MAX_ELEMENTS: usize = 64;
const MAX_CALL_DEPTH: usize = 80;
/// The most values of a variable for each of which a condition is worked out apart.
const MAX_CASES: i64 = 4;
/// A loop of this many rounds is hard to beat.
const SHORT_LOOP: usize = 16;

/// A constant for each lane.
type Column = Rc<[Val]>;
/// The lanes that still matter, in ascending order.
type Active = [usize];
type MaskOf<'f, 'a> = &'f dyn Fn(&mut Lower<'a>, &Lanes, &Active) -> Step<Mask>;

/// The variables of the current routine that differ from lane to lane.
#[derive(Clone)]
struct Lanes {
    columns: Vec<(Variable, Column)>,
    count: usize,
    depth: usize,
    last_local: u32,
}

/// A truth value per lane. It is false outside the lanes that it was asked for.
struct Mask {
    words: Vec<Op>,
    /// The lanes in which it can be true, and those in which it is for certain.
    maybe: Vec<usize>,
    surely: Vec<usize>,
}

enum Argument {
    Uniform(Val),
    PerLane(Column),
}

fn without(lanes: &Active, others: &Active) -> Vec<usize> {
    lanes.iter().copied().filter(|lane| others.binary_search(lane).is_err()).collect()
}

fn merged(a: &Active, b: &Active) -> Vec<usize> {
    let mut all = [a, &without(b, a)].concat();
    all.sort_unstable();
    all
}

impl Lanes {
    fn words(&self, lanes: &Active) -> Vec<Op> {
        let mut words = vec![0; self.count.div_ceil(64)];
        lanes.iter().for_each(|lane| words[lane / 64] |= 1 << (lane % 64));
        words.into_iter().map(Op::Const).collect()
    }

    fn certain(&self, lanes: Vec<usize>) -> Mask {
        Mask { words: self.words(&lanes), maybe: lanes.clone(), surely: lanes }
    }

    fn has(&self, variable: Variable) -> bool {
        self.columns.iter().any(|(own, _)| *own == variable)
    }

    fn affect(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Variable(variable) if self.has(variable))
            || crate::with_stack(|| expr.parts().into_iter().any(|part| self.affect(part)))
    }
}

impl<'a> Lower<'a> {
    /// The elements of `domain` that pass `condition`.
    pub(super) fn filter_by_lanes(
        &mut self,
        variable: Variable,
        domain: &'a Expr,
        condition: &'a Expr,
    ) -> Step<Option<Set>> {
        self.by_lanes(&[variable], domain, &[condition], &|this, lanes, active| {
            this.mask(condition, lanes, active)
        })
    }

    pub(super) fn quantify_by_lanes(
        &mut self,
        quantifier: Quantifier,
        binders: &'a Binders,
        body: &'a Expr,
    ) -> Step<Option<Op>> {
        let ((_, domain), rest) = (&binders.variables[0], &binders.variables[1..]);
        if !(matches!(quantifier, Quantifier::Exists | Quantifier::All)
            || quantifier == Quantifier::Count && rest.is_empty())
        {
            return Ok(None);
        }
        let search =
            Search { guard: binders.guard.as_deref(), body, wanted: quantifier != Quantifier::All };
        let parts: Vec<&Expr> = binders.parts().chain([body]).collect();
        let bound: Vec<Variable> =
            binders.variables.iter().map(|(variable, _)| *variable).collect();
        let Some(found) = self.by_lanes(&bound, domain, &parts, &|this, lanes, active| {
            this.search(rest, search, lanes, active)
        })?
        else {
            return Ok(None);
        };
        let count = self.cardinality(&found, body.span)?;
        Ok(Some(match quantifier {
            Quantifier::Count => count,
            _ => self.b.with(if search.wanted { Binary::Ne } else { Binary::Eq }, count, 0),
        }))
    }

    /// The elements of `domain` in the `mask`, which is made of `parts`. The first of the `bound`
    /// variables goes through the lanes.
    fn by_lanes(
        &mut self,
        bound: &[Variable],
        domain: &'a Expr,
        parts: &[&Expr],
        mask: MaskOf<'_, 'a>,
    ) -> Step<Option<Set>> {
        let shape = Shape::of(&domain.ty);
        if !self.optimises()
            || self.folding.is_some()
            || self.patience == 0
            || !(3..=MAX_LANES).contains(&shape.count())
        {
            return Ok(None);
        }
        let words = |this: &mut Self| this.lane_words(bound[0], domain, mask);
        let mut attempt = self.block(words);
        // What a lane means may depend on the seat, as "forward" does: try each seat by itself.
        if !matches!(attempt, Ok((_, Some(_))))
            && shape.count() > SHORT_LOOP as i64
            && let Some(subject) = self.variable_of_few_values(parts, bound)
        {
            let value = self.variables[subject].clone();
            attempt = self.block(|this| this.by_cases(subject, &value, 0, &words));
            self.variables[subject] = value;
        }
        let Ok((code, Some(words))) = attempt else { return Ok(None) };
        self.b.append(code);
        self.set_of_words(&shape, words, domain.span).map(Some)
    }

    fn lane_words(
        &mut self,
        variable: Variable,
        domain: &'a Expr,
        mask: MaskOf<'_, 'a>,
    ) -> Step<Vec<Op>> {
        let shape = Shape::of(&domain.ty);
        let count = shape.count() as usize;
        let candidates = self.harmless(|this| this.set(domain))?;
        let active: Vec<usize> = match candidates.constant_words() {
            Some(words) => Type::elements(&words).map(|lane| lane as usize).collect(),
            None => (0..count).collect(),
        };
        let budget =
            if active.len() <= SHORT_LOOP { 2 * active.len() as u32 } else { MAX_STATEMENTS };
        let column = (0..shape.count()).map(|code| Val::coded(&shape, Op::Const(code))).collect();
        let lanes = Lanes {
            columns: vec![(variable, column)],
            count,
            depth: 0,
            last_local: self.b.locals() + budget,
        };
        let mut words = mask(self, &lanes, &active)?.words;
        self.within_budget(&lanes)?;
        for (index, word) in (0..).zip(&mut words) {
            let allowed = self.set_word(&candidates, Op::Const(index));
            *word = self.b.binary(Binary::And, *word, allowed);
        }
        Ok(words)
    }

    /// A variable that `parts` use but do not bind, which is defined and has one of a few values.
    fn variable_of_few_values(&self, parts: &[&Expr], bound: &[Variable]) -> Option<Variable> {
        let (mut waiting, mut bound) = (parts.to_vec(), bound.to_vec());
        while let Some(expr) = waiting.pop() {
            bound.extend(expr.binds());
            if let ExprKind::Variable(variable) = expr.kind
                && !bound.contains(&variable)
                && let Val::Coded { shape, code } = &self.variables[variable]
                && shape.count() <= MAX_CASES
                && self.b.range(*code).1 < shape.count()
            {
                return Some(variable);
            }
            waiting.extend(expr.parts());
        }
        None
    }

    /// What `words` gives with `subject` known, for each ordinal of its `value` from `first` on.
    fn by_cases(
        &mut self,
        subject: Variable,
        value: &Val,
        first: i64,
        words: &dyn Fn(&mut Self) -> Step<Vec<Op>>,
    ) -> Step<Vec<Op>> {
        let Val::Coded { shape, code } = value else { return Err(Stop::Tired) };
        let is_first =
            if first + 1 < shape.count() { self.b.with(Binary::Eq, *code, first) } else { TRUE };
        let case = |this: &mut Self| {
            this.variables[subject] = Val::coded(shape, Op::Const(first));
            // Certain failure would be kept as this case's code, but a loop might never reach it.
            words(this).map_err(|_| Stop::Tired)
        };
        self.branch(is_first, case, |this| this.by_cases(subject, value, first + 1, words))
    }

    fn within_budget(&self, lanes: &Lanes) -> Step<()> {
        if self.b.locals() > lanes.last_local || lanes.depth > MAX_CALL_DEPTH {
            Err(Stop::Tired)
        } else {
            Ok(())
        }
    }

    /// Lowers something that the loop might never have reached, so it must not be able to fail.
    fn harmless<T>(&mut self, lower: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let start = self.b.position();
        let value = lower(self)?;
        let is_harmless = |statement: &Statement| {
            matches!(
                statement,
                Statement::Set(..) | Statement::Store { .. } | Statement::Copy { .. }
            )
        };
        if self.b.since(start).iter().all(is_harmless) { Ok(value) } else { Err(Stop::Tired) }
    }

    fn is_static_per_lane(&mut self, expr: &Expr, lanes: &Lanes) -> bool {
        self.is_static(expr, &|this, variable| {
            lanes.has(variable) || this.variables[variable].is_constant()
        })
    }

    /// What `lower` makes of `expr` in each active lane.
    fn per_lane<T>(
        &mut self,
        expr: &Expr,
        lanes: &Lanes,
        active: &Active,
        mut lower: impl FnMut(&mut Self) -> Step<T>,
    ) -> Step<Vec<T>> {
        if !self.is_static_per_lane(expr, lanes) {
            return Err(Stop::Tired);
        }
        let all = self.fold_constant(|this| {
            let each = |lane: &usize| {
                lanes.columns.iter().for_each(|(variable, column)| {
                    this.variables[*variable] = column[*lane].clone()
                });
                lower(this)
            };
            active.iter().map(each).collect()
        });
        all?.ok_or(Stop::Tired)
    }

    fn column(lanes: &Lanes, active: &Active, values: impl IntoIterator<Item = Val>) -> Column {
        let mut column = vec![Val::Undef; lanes.count];
        active.iter().zip(values).for_each(|(lane, value)| column[*lane] = value);
        column.into()
    }

    fn argument(&mut self, expr: &'a Expr, lanes: &Lanes, active: &Active) -> Step<Argument> {
        if !lanes.affect(expr) {
            return self.harmless(|this| this.kept(expr)).map(Argument::Uniform);
        }
        let values = self.per_lane(expr, lanes, active, |this| this.expression(expr))?;
        Ok(Argument::PerLane(Self::column(lanes, active, values)))
    }

    fn bind_lanes(&mut self, variable: Variable, argument: Argument, lanes: &mut Lanes) {
        match argument {
            Argument::Uniform(value) => self.variables[variable] = value,
            Argument::PerLane(column) => lanes.columns.push((variable, column)),
        }
    }

    fn mask(&mut self, expr: &'a Expr, lanes: &Lanes, active: &Active) -> Step<Mask> {
        self.within_budget(lanes)?;
        if active.is_empty() {
            return Ok(lanes.certain(Vec::new()));
        }
        if !lanes.affect(expr) {
            let truth = self.harmless(|this| this.scalar(expr))?;
            let words = lanes
                .words(active)
                .into_iter()
                .map(|word| self.b.select(truth, word, FALSE))
                .collect();
            let [maybe, surely] = [truth != FALSE, truth == TRUE]
                .map(|holds| if holds { active.to_vec() } else { Vec::new() });
            return Ok(Mask { words, maybe, surely });
        }
        if self.is_static_per_lane(expr, lanes) {
            let truths = self.per_lane(expr, lanes, active, |this| this.scalar(expr))?;
            return Ok(lanes.certain(
                active
                    .iter()
                    .zip(truths)
                    .filter(|(_, truth)| *truth == TRUE)
                    .map(|(lane, _)| *lane)
                    .collect(),
            ));
        }
        self.descend(expr.span, |this| this.mask_of_parts(expr, lanes, active))
    }

    fn mask_of_parts(&mut self, expr: &'a Expr, lanes: &Lanes, active: &Active) -> Step<Mask> {
        Ok(match &expr.kind {
            ExprKind::Not(operand) => {
                let mask = self.mask(operand, lanes, active)?;
                self.complement(&mask, lanes, active)
            }
            ExprKind::And(a, b) => {
                let a = self.mask(a, lanes, active)?;
                self.both(&a, |this, active| this.mask(b, lanes, active))?
            }
            ExprKind::Or(a, b) => {
                let a = self.mask(a, lanes, active)?;
                let b = self.mask(b, lanes, &without(active, &a.surely))?;
                self.any_of(&a, &b)
            }
            ExprKind::If(condition, then, otherwise) => {
                let holds = self.mask(condition, lanes, active)?;
                let fails = self.complement(&holds, lanes, active);
                let then = self.both(&holds, |this, active| this.mask(then, lanes, active))?;
                let otherwise =
                    self.both(&fails, |this, active| this.mask(otherwise, lanes, active))?;
                self.any_of(&then, &otherwise)
            }
            ExprKind::Let(variable, value, body) => {
                let (value, mut lanes) = (self.argument(value, lanes, active)?, lanes.clone());
                self.bind_lanes(*variable, value, &mut lanes);
                self.mask(body, &lanes, active)?
            }
            ExprKind::Call(routine, arguments) => {
                let arguments: Vec<Argument> = arguments
                    .iter()
                    .map(|argument| self.argument(argument, lanes, active))
                    .collect::<Step<_>>()?;
                let mut inner = Lanes { columns: Vec::new(), depth: lanes.depth + 1, ..*lanes };
                self.enter_function(*routine, Vec::new(), |this, body| {
                    arguments.into_iter().enumerate().for_each(|(variable, argument)| {
                        this.bind_lanes(variable, argument, &mut inner)
                    });
                    this.mask(body, &inner, active)
                })?
            }
            ExprKind::Quantified(
                quantifier @ (Quantifier::Exists | Quantifier::All),
                binders,
                body,
            ) => {
                let search = Search {
                    guard: binders.guard.as_deref(),
                    body,
                    wanted: *quantifier == Quantifier::Exists,
                };
                let found = self.search(&binders.variables, search, lanes, active)?;
                if search.wanted { found } else { self.complement(&found, lanes, active) }
            }
            ExprKind::In(element, set) if !lanes.affect(set) => {
                let values =
                    self.per_lane(element, lanes, active, |this| this.expression(element))?;
                let set = self.harmless(|this| this.set(set))?;
                self.gather(&set, active.iter().copied().zip(values), lanes)
            }
            // `A subset S` and `A & S = {}`, where `A` goes with the lane.
            ExprKind::Equal(combined, nothing) if matches!(&nothing.kind, ExprKind::Set(elements) if elements.is_empty()) =>
            {
                let ExprKind::Combine(operator, a, b) = &combined.kind else {
                    return Err(Stop::Tired);
                };
                let (own, other) = if *operator == SetOperator::Intersection && lanes.affect(b) {
                    (b, a)
                } else {
                    (a, b)
                };
                if *operator == SetOperator::Union || lanes.affect(other) {
                    return Err(Stop::Tired);
                }
                let (set, mut left) =
                    (self.harmless(|this| this.set(other))?, lanes.certain(Vec::new()));
                for (active, column) in self.elements_per_lane(own, lanes, active)? {
                    let inside = self.gather(
                        &set,
                        active.iter().map(|lane| (*lane, column[*lane].clone())),
                        lanes,
                    );
                    let stays = if *operator == SetOperator::Difference {
                        self.complement(&inside, lanes, &active)
                    } else {
                        inside
                    };
                    left = self.any_of(&left, &stays);
                }
                self.complement(&left, lanes, active)
            }
            _ => return Err(Stop::Tired),
        })
    }

    /// For n = 0, 1, …: the lanes in which a static set has an n-th element, and that element.
    fn elements_per_lane(
        &mut self,
        set: &'a Expr,
        lanes: &Lanes,
        active: &Active,
    ) -> Step<Vec<(Vec<usize>, Column)>> {
        let lists = self.per_lane(set, lanes, active, |this| this.constant_elements(set))?;
        let nth = |n: usize| {
            let having = || {
                active
                    .iter()
                    .zip(&lists)
                    .filter_map(|(lane, list)| Some((*lane, list.get(n)?.clone())))
            };
            let active: Vec<usize> = having().map(|(lane, _)| lane).collect();
            let column = Self::column(lanes, &active, having().map(|(_, value)| value));
            (active, column)
        };
        Ok((0..lists.iter().map(Vec::len).max().unwrap_or(0)).map(nth).collect())
    }

    fn constant_elements(&mut self, set: &'a Expr) -> Step<Vec<Val>> {
        let mut elements = Vec::new();
        self.fold(
            set,
            Vec::new(),
            &super::loops::Fold::new(set.span, 0, Vec::new()),
            &mut |_, none, element| {
                elements.push(element);
                if elements.len() > MAX_ELEMENTS { Err(Stop::Tired) } else { Ok(none) }
            },
        )?;
        Ok(elements)
    }

    /// The lanes in which some values of `variables` are what `search` looks for.
    fn search(
        &mut self,
        variables: &'a [(Variable, Expr)],
        search: Search<'a>,
        lanes: &Lanes,
        active: &Active,
    ) -> Step<Mask> {
        let Some(((variable, domain), rest)) = variables.split_first() else {
            let guard = search.guard.map_or(Ok(lanes.certain(active.to_vec())), |guard| {
                self.mask(guard, lanes, active)
            })?;
            return self.both(&guard, |this, active| {
                let holds = this.mask(search.body, lanes, active)?;
                Ok(if search.wanted { holds } else { this.complement(&holds, lanes, active) })
            });
        };
        let rounds: Vec<(Vec<usize>, Argument)> = if lanes.affect(domain) {
            self.elements_per_lane(domain, lanes, active)?
                .into_iter()
                .map(|(active, column)| (active, Argument::PerLane(column)))
                .collect()
        } else {
            let elements =
                self.per_lane(domain, lanes, &active[..active.len().min(1)], |this| {
                    this.constant_elements(domain)
                })?;
            elements
                .into_iter()
                .flatten()
                .map(|element| (active.to_vec(), Argument::Uniform(element)))
                .collect()
        };
        let mut found = lanes.certain(Vec::new());
        for (active, argument) in rounds {
            let mut lanes = lanes.clone();
            self.bind_lanes(*variable, argument, &mut lanes);
            let more = self.descend(domain.span, |this| {
                this.search(rest, search, &lanes, &without(&active, &found.surely))
            })?;
            found = self.any_of(&found, &more);
        }
        Ok(found)
    }

    /// For each lane, whether its value is in `set`.
    fn gather(
        &mut self,
        set: &Set,
        values: impl Iterator<Item = (usize, Val)>,
        lanes: &Lanes,
    ) -> Mask {
        let (mut moves, mut maybe) = (BTreeMap::<(usize, i64, i64), i64>::new(), Vec::new());
        for (lane, value) in values {
            if value != Val::Undef && self.fits(&value, &set.shape) == TRUE {
                let code = self.code(&value, &set.shape).constant().unwrap_or(0);
                *moves.entry((lane / 64, code / 64, code % 64 - lane as i64 % 64)).or_default() |=
                    1 << (lane % 64);
                maybe.push(lane);
            }
        }
        let mut words = lanes.words(&[]);
        for ((to, from, distance), bits) in moves {
            let word = self.set_word(set, Op::Const(from));
            let moved = self.b.with(
                if distance >= 0 { Binary::Shr } else { Binary::Shl },
                word,
                distance.abs(),
            );
            let kept = self.b.with(Binary::And, moved, bits);
            words[to] = self.b.binary(Binary::Or, words[to], kept);
        }
        Mask { words, maybe, surely: Vec::new() }
    }

    fn zip_words(&mut self, operation: Binary, a: &[Op], b: &[Op]) -> Vec<Op> {
        a.iter().zip(b).map(|(a, b)| self.b.binary(operation, *a, *b)).collect()
    }

    fn complement(&mut self, mask: &Mask, lanes: &Lanes, active: &Active) -> Mask {
        let words = self.zip_words(Binary::Xor, &mask.words, &lanes.words(active));
        Mask { words, maybe: without(active, &mask.surely), surely: without(active, &mask.maybe) }
    }

    fn any_of(&mut self, a: &Mask, b: &Mask) -> Mask {
        Mask {
            words: self.zip_words(Binary::Or, &a.words, &b.words),
            maybe: merged(&a.maybe, &b.maybe),
            surely: merged(&a.surely, &b.surely),
        }
    }

    /// `a`, and what `b` gives for the lanes in which `a` can be true.
    fn both(&mut self, a: &Mask, b: impl FnOnce(&mut Self, &Active) -> Step<Mask>) -> Step<Mask> {
        let b = b(self, &a.maybe)?;
        if a.maybe == a.surely {
            return Ok(b);
        }
        let surely = without(&b.surely, &without(&b.surely, &a.surely));
        Ok(Mask { words: self.zip_words(Binary::And, &a.words, &b.words), maybe: b.maybe, surely })
    }
}

/// Values that pass `guard`, and for which `body` is as `wanted`.
#[derive(Clone, Copy)]
struct Search<'a> {
    guard: Option<&'a Expr>,
    body: &'a Expr,
    wanted: bool,
}
