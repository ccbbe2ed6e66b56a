//! Compiles clauses into joins, once for each way in which a relation is asked.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::rules::{Atom, Clause, ClauseId, DOES, Literal, RelationId, Rules, Scope, order};
use crate::terms::{Pattern, Term};

pub type ModeId = u32;

/// With more plans than this, those whose given arguments are ground are found by bisection.
const FEW_PLANS: usize = 32;

/// A way to ask. `Vec<bool>` says which arguments are given; an answer holds the others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// Of the listed rows: the sheet's facts, the state or the joint move.
    Lookup(RelationId, Vec<bool>),
    /// By the relation's facts and these of its rules.
    Derive(RelationId, Vec<bool>, Vec<ClauseId>),
    /// Given a clause's head: values of all its variables with which its first so many steps succeed.
    Witness(ClauseId, usize),
}

pub struct Mode {
    pub scope: Scope,
    pub is_lookup: bool,
    /// Compiled when first needed, because the modes that could arise are exponentially many.
    pub plans: Option<Vec<JoinPlan>>,
    /// The given arguments that each of the last plans requires, in ascending order.
    pub keys: Vec<Vec<Term>>,
}

pub struct JoinPlan {
    /// The head's given arguments, and the others.
    pub inputs: Vec<Pattern>,
    pub outputs: Vec<Pattern>,
    pub steps: Vec<JoinStep>,
    pub variables: usize,
    /// After an answer, only this many steps can lead to a different one.
    pub deciding: usize,
}

impl JoinPlan {
    fn key(&self) -> Option<Vec<Term>> {
        let term =
            |input: &Pattern| if let Pattern::Ground(term) = input { Some(*term) } else { None };
        self.inputs.iter().map(term).collect()
    }
}

pub enum JoinStep {
    Compare(Literal),
    Ask(Ask),
}

pub struct Ask {
    pub mode: ModeId,
    pub scope: Scope,
    pub is_lookup: bool,
    pub inputs: Vec<Pattern>,
    pub outputs: Vec<Pattern>,
    /// The atom, if it must not hold.
    pub negated: Option<Atom>,
    /// Nothing later reads what this step binds, so one answer is as good as all.
    pub once: bool,
}

#[derive(Default)]
pub struct Modes {
    pub all: IndexMap<CallKind, Mode, FxBuildHasher>,
    /// The mode for a relation, its given arguments and the patterns of the others.
    asked: FxHashMap<(RelationId, Vec<bool>, Vec<Pattern>), ModeId>,
}

impl Modes {
    pub fn add(&mut self, question: CallKind, rules: &Rules) -> ModeId {
        let scope = match question {
            CallKind::Lookup(relation, _) if !rules.relations[relation].facts.is_empty() => {
                Scope::Game
            }
            CallKind::Lookup(id, _) | CallKind::Derive(id, ..) => rules.relations[id].scope,
            CallKind::Witness(clause, _) => {
                rules.relations[rules.clauses[clause].head.relation].scope
            }
        };
        let is_lookup = matches!(question, CallKind::Lookup(..));
        let entry = self.all.entry(question);
        let id = entry.index();
        entry.or_insert(Mode { scope, is_lookup, plans: None, keys: Vec::new() });
        id as ModeId
    }

    /// Asks only the rules whose heads could fit `arguments`. That is more than a saving: `noop` may
    /// be legal unless some `(legal ?role (move ?x))` holds, which must not ask about `noop` again.
    pub fn of_relation(
        &mut self,
        relation: RelationId,
        given: Vec<bool>,
        arguments: &[Pattern],
        rules: &Rules,
    ) -> ModeId {
        let key = (relation, given.clone(), split(arguments, &given).1);
        if let Some(mode) = self.asked.get(&key) {
            return *mode;
        }
        let fits = |rule: &ClauseId| {
            let pairs = arguments.iter().zip(&rules.clauses[*rule].head.arguments).zip(&given);
            pairs.into_iter().all(|((a, b), is_given)| *is_given || rules.terms.may_unify(a, b))
        };
        let fitting = Vec::from_iter(rules.relations[relation].rules.iter().copied().filter(fits));
        let question = match fitting.is_empty() {
            true => CallKind::Lookup(relation, given),
            false => CallKind::Derive(relation, given, fitting),
        };
        let mode = self.add(question, rules);
        self.asked.insert(key, mode);
        mode
    }

    pub fn question(&self, mode: ModeId) -> &CallKind {
        self.all.get_index(mode as usize).expect("modes are never removed").0
    }

    pub fn compile(&mut self, mode: ModeId, rules: &Rules) {
        if self.all[mode as usize].plans.is_some() {
            return;
        }
        let mut plans = Vec::new();
        match self.question(mode).clone() {
            CallKind::Lookup(..) => {}
            CallKind::Derive(relation, given, fitting) => {
                if !rules.relations[relation].facts.is_empty() {
                    plans.push(self.plan_facts(relation, &given, rules));
                }
                for rule in &fitting {
                    let clause = &rules.clauses[*rule];
                    let (inputs, outputs) = split(&clause.head.arguments, &given);
                    plans.push(self.plan(clause, &inputs, Some(outputs), usize::MAX, rules));
                }
            }
            CallKind::Witness(clause, steps) => {
                let clause = &rules.clauses[clause];
                plans.push(self.plan(clause, &clause.head.arguments, None, steps, rules));
            }
        }
        let mode = &mut self.all[mode as usize];
        if plans.len() > FEW_PLANS {
            plans.sort_by_cached_key(JoinPlan::key);
            mode.keys = plans.iter().filter_map(JoinPlan::key).collect();
        }
        mode.plans = Some(plans);
    }

    /// Passes a question on to the facts of a relation that also has rules.
    fn plan_facts(&mut self, relation: RelationId, given: &[bool], rules: &Rules) -> JoinPlan {
        let variables = given.len();
        let all = |kind: fn(usize) -> Pattern| Vec::from_iter((0..variables).map(kind));
        let (inputs, bound_outputs) = split(&all(Pattern::Binds), given);
        let (bound_inputs, outputs) = split(&all(Pattern::Variable), given);
        let ask = Ask {
            mode: self.add(CallKind::Lookup(relation, given.to_vec()), rules),
            scope: Scope::Game,
            is_lookup: true,
            inputs: bound_inputs,
            outputs: bound_outputs,
            negated: None,
            once: false,
        };
        JoinPlan { inputs, outputs, steps: vec![JoinStep::Ask(ask)], variables, deciding: 1 }
    }

    /// Without `outputs`, an answer is the value of every variable.
    fn plan(
        &mut self,
        clause: &Clause,
        inputs: &[Pattern],
        outputs: Option<Vec<Pattern>>,
        most_steps: usize,
        rules: &Rules,
    ) -> JoinPlan {
        let variables = clause.variables.len();
        let mut bound = vec![false; variables];
        let inputs = inputs.iter().map(|input| input.binding(&mut bound)).collect();
        let mut literals = proving_order(clause, &bound, rules);
        literals.truncate(most_steps);

        let mut last_use = vec![0; variables];
        for (step, literal) in literals.iter().enumerate() {
            clause.body[*literal].each_variable(|variable| last_use[variable] = step);
        }
        // Any witness makes a proof, unless it leads round in a circle.
        let cycle = |atom: &Atom| rules.relations[atom.relation].cycle;
        let recursive = clause.atoms().filter(|atom| cycle(atom) == cycle(&clause.head));
        let recursive = || recursive.flat_map(|atom| &atom.arguments).collect();
        let telling: Vec<&Pattern> = outputs.as_ref().map_or_else(recursive, Vec::from_iter);
        telling.iter().for_each(|output| output.each_variable(&mut |v| last_use[v] = usize::MAX));
        let outputs = outputs.unwrap_or_else(|| (0..variables).map(Pattern::Variable).collect());

        let (mut steps, mut deciding) = (Vec::new(), 0);
        for (step, literal) in literals.iter().map(|index| &clause.body[*index]).enumerate() {
            let Some(atom) = literal.atom() else {
                steps.push(JoinStep::Compare(literal.clone()));
                continue;
            };
            let mut needed_until = 0;
            literal.each_variable(|variable| {
                needed_until =
                    needed_until.max(if bound[variable] { 0 } else { last_use[variable] });
            });
            if needed_until == usize::MAX {
                deciding = step + 1;
            }
            let ask = self.ask(atom, &mut bound, rules);
            let negated = matches!(literal, Literal::Not(_)).then(|| atom.clone());
            steps.push(JoinStep::Ask(Ask { negated, once: needed_until <= step, ..ask }));
        }
        JoinPlan { inputs, outputs, steps, variables, deciding }
    }

    /// Asks for `atom` with what is `bound`, and marks the rest of its variables.
    pub fn ask(&mut self, atom: &Atom, bound: &mut [bool], rules: &Rules) -> Ask {
        let given: Vec<bool> = atom.arguments.iter().map(|a| a.is_bound(bound)).collect();
        let (inputs, outputs) = split(&atom.arguments, &given);
        let outputs = outputs.iter().map(|output| output.binding(bound)).collect();
        let mode = self.of_relation(atom.relation, given, &atom.arguments, rules);
        let Mode { scope, is_lookup, .. } = self.all[mode as usize];
        Ask { mode, scope, is_lookup, inputs, outputs, negated: None, once: false }
    }
}

pub fn proving_order(clause: &Clause, bound: &[bool], rules: &Rules) -> Vec<usize> {
    order(clause, bound, |atom, bound| match &rules.relations[atom.relation] {
        relation if !relation.rules.is_empty() => None,
        _ if atom.relation == DOES => Some(0.5),
        relation if relation.scope == Scope::State => Some(atom.guess(bound) / 2.0),
        relation => Some(relation.statistics.estimate(atom, bound)),
    })
}

/// The patterns that are `given`, and the others.
fn split(patterns: &[Pattern], given: &[bool]) -> (Vec<Pattern>, Vec<Pattern>) {
    let mut given = given.iter();
    patterns.iter().cloned().partition(|_| given.next() == Some(&true))
}
