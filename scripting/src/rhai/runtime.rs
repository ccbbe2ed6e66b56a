//! The engine that runs one game's Rhai bots on one thread. It keeps nothing of any bot.

use std::rc::Rc;

use rhai::{
    Dynamic, Engine, EvalContext, Expression, GlobalRuntimeState, ImmutableString, Position,
};
use rustc_hash::FxHashSet;

use super::direct_call::DirectCall;
use super::host::{self, RhaiResult};
use super::library::Exponent;
use super::values::{GameObject, RhaiConverter, inner};
use super::{costs, faults, game, imports, library, meter};
use crate::api::Api;

/// Enough for a depth-first search over a large board.
pub const DEEPEST_CALL: usize = 2000;
pub const MOST_VARIABLES: usize = 500;

pub struct RhaiRuntime {
    pub api: Rc<Api>,
    pub engine: Engine,
    /// The names that the rules put after a dot.
    pub names: Rc<FxHashSet<String>>,
}

/// A node that no source can spell, and that [`adapt`](super::adapt) puts around another.
#[derive(Clone, Copy)]
pub enum Hook {
    DirectCall,
    Function,
    Loop,
    /// A closure captures a variable, or takes a copy if that holds a state.
    Capture,
    /// A closure captures a variable that is assigned to somewhere.
    Share,
    /// The value of one of a file's constants.
    Constant,
    Exponent,
    Subtrahend,
    Switch,
    Try,
    /// The right side of a comparison, where long strings are priced by use.
    Compared,
    /// An index, likewise.
    Index,
}

impl Hook {
    const ALL: [Hook; 12] = {
        use Hook::*;
        [
            DirectCall, Function, Loop, Capture, Share, Constant, Exponent, Subtrahend, Switch,
            Try, Compared, Index,
        ]
    };

    /// Rhai goes through the keys in order, so the most frequent hook has the first.
    pub fn key(self) -> &'static str {
        ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"][self as usize]
    }

    #[inline]
    fn run(
        self,
        converter: &RhaiConverter,
        context: &mut EvalContext,
        inputs: &[Expression],
        state: &Dynamic,
    ) -> RhaiResult {
        let input = &inputs[0];
        match self {
            Hook::DirectCall => {
                let direct_call =
                    inner::<DirectCall>(state).expect("the adapter gives the hook its state");
                direct_call.run(converter, context, inputs)
            }
            Hook::Function => {
                forget_repeated_environment(context.global_runtime_state_mut());
                traced(context, input)
            }
            Hook::Loop => traced(context, input),
            Hook::Capture | Hook::Share => {
                let name = inner::<ImmutableString>(state).map_or("", |name| name);
                let is_state = context.scope().get(name).and_then(inner::<GameObject>).is_some();
                match context.scope_mut().get_mut(name) {
                    _ if is_state && matches!(self, Hook::Capture) => {}
                    Some(variable) if variable.is_shared() => {}
                    Some(variable) => host::with(|host| host.cells.share(variable)),
                    None => return context.eval_expression_tree(input),
                }
                Ok(Dynamic::UNIT)
            }
            Hook::Constant => {
                host::with(|host| host.cells.note_constants(context.global_runtime_state()));
                context.eval_expression_tree(input)
            }
            Hook::Subtrahend => {
                let value = context.eval_expression_tree(input)?.flatten();
                costs::pay_for_subtracting(&value).map(|()| value)
            }
            Hook::Compared | Hook::Index => {
                meter::refund_one();
                let value = context.eval_expression_tree(input)?.flatten();
                costs::pay_for_operand(&value, matches!(self, Hook::Index)).map(|()| value)
            }
            Hook::Switch => {
                let value = context.eval_expression_tree(input)?.flatten();
                costs::pay_for_hashing(&value).map(|()| value)
            }
            Hook::Try => context.eval_expression_tree(input).or_else(|mut error| {
                costs::pay_for_catching(&error)?;
                faults::rename_types(&mut error);
                Err(error)
            }),
            Hook::Exponent => {
                Ok(Dynamic::from(Exponent(context.eval_expression_tree(input)?.flatten())))
            }
        }
    }
}

impl RhaiRuntime {
    #[allow(deprecated, reason = "Rhai marks what it may still change that way")]
    pub fn new(api: Rc<Api>) -> RhaiRuntime {
        // An error only says that another thread was first.
        let _ = rhai::config::hashing::set_hashing_seed(Some([1, 2, 3, 4]));
        let converter = Rc::new(RhaiConverter::new(api.clone()));
        let mut engine = Engine::new_raw();
        engine.register_global_module(library::module().into());
        engine.register_global_module(game::module(&api, &converter).into());
        engine.set_module_resolver(imports::OwnFiles);
        engine.set_max_call_levels(DEEPEST_CALL).set_max_variables(MOST_VARIABLES);
        engine.on_progress(|_| meter::pay_for_one().err().map(|_| Dynamic::UNIT));
        engine.on_print(print).on_debug(|text, _, _| print(text));
        for hook in Hook::ALL {
            let converter = converter.clone();
            engine.register_custom_syntax_with_state_raw(
                hook.key(),
                |_, _, _| Ok(None),
                false,
                move |context, inputs, state| hook.run(&converter, context, inputs, state),
            );
        }
        // Rhai allocates the hashes of its indexers once, which must not fall to the first bot.
        let _ = engine.eval_expression::<Dynamic>("(0..1)[0]");
        let members = api.members().iter().map(|(name, _)| name.clone());
        let names = members.chain(converter.field_names().map(|name| name.text.to_string()));
        RhaiRuntime { names: Rc::new(names.collect()), api, engine }
    }
}

fn print(text: &str) {
    // This can only run out of fuel, which the next operation notices.
    let _ = host::serve(Position::NONE, |session, turn| session.print(turn, text.as_bytes()));
}

/// Evaluates `input`, and notes where an error that cannot be caught arose.
fn traced(context: &mut EvalContext, input: &Expression) -> RhaiResult {
    context.eval_expression_tree(input).map_err(|mut error| {
        if error.position().is_none() {
            error.set_position(input.position());
        }
        if error.is_system_exception() {
            host::with(|host| host.stopped_at = host.stopped_at.or_else(error.position()));
        }
        error
    })
}

/// A closure remembers the files and imports around it, and Rhai adds them again for each call. In
/// a recursion through closures, such as a search that uses `map`, they would double at each level.
fn forget_repeated_environment(global: &mut GlobalRuntimeState) {
    let (first, second) = global.lib.split_at(global.lib.len() / 2);
    if first.len() != second.len() || !first.iter().zip(second).all(|(a, b)| Rc::ptr_eq(a, b)) {
        return;
    }
    global.lib.truncate(first.len());
    let half = global.num_imports() / 2;
    let imports = || global.scan_imports_raw().map(|(name, module)| (name, Rc::as_ptr(module)));
    if imports().take(half).eq(imports().skip(half)) {
        global.truncate_imports(half);
    }
}
