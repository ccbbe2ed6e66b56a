//! Uses of `game` that go straight to the bot API.
//!
//! Rhai finds a method by hashing the types of its arguments, which it copies first. That takes
//! longer than most functions of the rules do. So `state.name(a, b)`, `state.name` and
//! `state.move = a` with plain arguments become hooks, which read the variables where they are. If
//! the variable turns out to hold no state, the hook runs the code as it was written.

use rhai::{Dynamic, EvalContext, Expr, Expression, ImmutableString, Position};
use smallvec::SmallVec;

use super::game::{self, FEW_ARGUMENTS};
use super::host::{RhaiResult, serve};
use super::values::{GameObject, RhaiArgument, RhaiConverter, inner};
use crate::api::{Api, Builtin, Member};

#[derive(Clone)]
pub struct DirectCall {
    /// The variable that should hold a state.
    state: ImmutableString,
    action: MemberUse,
    /// Each is a variable, or else the next input of the hook after the original code.
    arguments: Vec<Option<ImmutableString>>,
    position: Position,
}

#[derive(Clone)]
enum MemberUse {
    Read(Member),
    Assign(ImmutableString),
}

impl DirectCall {
    /// The direct call for a use of a member, or for assigning a `value` to it, and its inputs.
    pub fn of(api: &Api, used: &Expr, value: Option<&Expr>) -> Option<(DirectCall, Vec<Expr>)> {
        let Expr::Dot(link, ..) = used else { return None };
        let state = variable(&link.lhs)?.clone();
        let (action, arguments) = match (&link.rhs, value) {
            (Expr::Property(names, _), Some(value)) => {
                let is_move = api.find(&names.2) == Some(Member::Builtin(Builtin::Move));
                (is_move.then(|| MemberUse::Assign(names.2.clone()))?, std::slice::from_ref(value))
            }
            (Expr::Property(names, _), None) => {
                (MemberUse::Read(api.find(&names.2).filter(|m| api.is_field(*m))?), &[][..])
            }
            (Expr::MethodCall(call, _), None) if call.hashes.is_native_only() => {
                let member = api.find(&call.name).filter(|m| !api.is_field(*m))?;
                let fits = game::argument_counts(api, member).contains(&call.args.len());
                (fits.then_some(MemberUse::Read(member))?, &call.args[..])
            }
            _ => return None,
        };
        if arguments.len() > FEW_ARGUMENTS || !arguments.iter().all(is_plain) {
            return None;
        }
        let inputs = arguments.iter().filter(|argument| variable(argument).is_none()).cloned();
        let arguments = arguments.iter().map(|argument| variable(argument).cloned()).collect();
        let position = link.rhs.position();
        Some((DirectCall { state, action, arguments, position }, inputs.collect()))
    }

    #[inline]
    pub fn run(
        &self,
        converter: &RhaiConverter,
        context: &mut EvalContext,
        inputs: &[Expression],
    ) -> RhaiResult {
        let mut computed = SmallVec::<Dynamic, FEW_ARGUMENTS>::new();
        for input in &inputs[1..] {
            computed.push(context.eval_expression_tree(input)?.flatten());
        }
        let scope = context.scope();
        let Some(object) = scope.get(&self.state).and_then(inner::<GameObject>) else {
            return context.eval_expression_tree(&inputs[0]);
        };
        let (mut computed, nothing) = (computed.iter(), Dynamic::UNIT);
        let mut values = [RhaiArgument(&nothing); FEW_ARGUMENTS];
        for (slot, argument) in values.iter_mut().zip(&self.arguments) {
            match argument.as_ref().map_or_else(|| computed.next(), |name| scope.get(name)) {
                Some(value) if !value.is_shared() => *slot = RhaiArgument(value),
                _ => return context.eval_expression_tree(&inputs[0]),
            }
        }
        let (state, values) = (object.state(), &values[..self.arguments.len()]);
        match &self.action {
            MemberUse::Read(member) => game::read(converter, *member, state, values, self.position),
            MemberUse::Assign(name) => {
                serve(self.position, |session, turn| {
                    session.assign(turn, state, name, &values[0])
                })?;
                Ok(Dynamic::UNIT)
            }
        }
    }
}

fn variable(value: &Expr) -> Option<&ImmutableString> {
    match value {
        Expr::Variable(variable, ..) if variable.2.is_empty() => Some(&variable.1),
        _ => None,
    }
}

/// Whether `value` changes nothing, and is small enough to stand in the tree twice.
fn is_plain(value: &Expr) -> bool {
    match value {
        Expr::Variable(..) | Expr::IntegerConstant(..) | Expr::StringConstant(..) => true,
        Expr::Dot(link, ..) => {
            matches!((&link.lhs, &link.rhs), (Expr::Variable(..), Expr::Property(..)))
        }
        Expr::Custom(hook, _) => {
            inner::<DirectCall>(&hook.state).is_some() && is_plain(&hook.inputs[0])
        }
        _ => false,
    }
}
