//! `game`, forked states and records, as Rhai functions.

use std::any::TypeId;
use std::rc::Rc;

use rhai::{
    Dynamic, FnPtr, FuncRegistration, INT, ImmutableString, Map, Module, NativeCallContext,
    Position, RhaiFunc,
};
use smallvec::SmallVec;

use super::host::{self, RhaiResult, serve};
use super::values::{GameObject, Record, RhaiArgument, RhaiConverter, equal, inner};
use crate::api::{Api, Builtin, Member, Refusal};

/// The most arguments of a function that takes any number of them.
const MOST_ARGUMENTS: usize = 10;
/// Up to so many, Rhai finds a function quickly whatever their types.
pub const FEW_ARGUMENTS: usize = 5;

const ANY: TypeId = TypeId::of::<Dynamic>();
const STATE: TypeId = TypeId::of::<GameObject>();
const RECORD: TypeId = TypeId::of::<Record>();
const TEXT: TypeId = TypeId::of::<ImmutableString>();

pub fn module(api: &Rc<Api>, converter: &Rc<RhaiConverter>) -> Module {
    let mut module = Module::new();
    module.set_custom_type::<GameObject>(GameObject::NAME).set_custom_type::<Record>(Record::NAME);
    for (name, member) in api.members() {
        define_member(&mut module, api, converter, name, *member);
    }
    define_indexers(&mut module, api, converter);
    define_records(&mut module, converter);
    module
}

/// Defines a function that gets its first argument by reference, also if that is a constant.
fn define(
    module: &mut Module,
    name: FuncRegistration,
    parameters: &[TypeId],
    function: impl Fn(Position, &mut [&mut Dynamic]) -> RhaiResult + 'static,
) {
    let func =
        Rc::new(move |context: Option<NativeCallContext>, arguments: &mut [&mut Dynamic]| {
            let position = context.map_or(Position::NONE, |context| context.call_position());
            // A variable that a closure has captured comes in a cell.
            if arguments[0].is_shared() {
                let mut copies: Vec<Dynamic> =
                    arguments.iter().map(|v| v.flatten_clone()).collect();
                return function(position, &mut copies.iter_mut().collect::<Vec<_>>());
            }
            function(position, arguments)
        });
    let method = RhaiFunc::Method {
        func,
        has_context: true,
        is_pure: true,
        const_compat: false,
        is_volatile: true,
    };
    name.in_global_namespace().set_into_module_raw(module, parameters, method);
}

fn define_member(
    module: &mut Module,
    api: &Api,
    converter: &Rc<RhaiConverter>,
    name: &str,
    member: Member,
) {
    let reader = || {
        let converter = converter.clone();
        move |position, arguments: &mut [&mut Dynamic]| {
            call(&converter, member, arguments[0], &arguments[1..], position)
        }
    };
    if api.is_field(member) {
        define(module, FuncRegistration::new_getter(name), &[STATE], reader());
        let (converter, own) = (converter.clone(), name.to_owned());
        define(
            module,
            FuncRegistration::new_setter(name),
            &[STATE, ANY],
            move |position, inputs| {
                write(&converter, Some(member), inputs[0], &own, inputs[1], position)
            },
        );
        return;
    }
    for count in argument_counts(api, member) {
        let parameters: Vec<TypeId> = [STATE].into_iter().chain([ANY].repeat(count)).collect();
        define(module, FuncRegistration::new(name), &parameters, reader());
    }
    let message = format!("`{name}` is a function; call it as {}", usage(api, name, member));
    define(module, FuncRegistration::new_getter(name), &[STATE], move |position, _| {
        Err(host::error(&message, position))
    });
}

fn parameters(api: &Api, member: Member) -> Vec<&str> {
    match member {
        Member::Function(index) => api.info().functions[index]
            .parameters
            .iter()
            .map(|parameter| &*parameter.name)
            .collect(),
        Member::Builtin(builtin) => builtin.info().parameters.unwrap_or_default().to_vec(),
    }
}

pub fn argument_counts(api: &Api, member: Member) -> std::ops::RangeInclusive<usize> {
    match parameters(api, member) {
        open if open.last().is_some_and(|name| name.ends_with('.')) => 0..=MOST_ARGUMENTS,
        fixed => 0..=fixed.len(),
    }
}

/// How a member is written, for messages.
pub fn usage(api: &Api, name: &str, member: Member) -> String {
    match api.is_field(member) {
        true => format!("`game.{name}`, without brackets"),
        false => format!("`game.{name}({})`", parameters(api, member).join(", ")),
    }
}

fn bytes(state: &Dynamic) -> Option<&[u8]> {
    inner::<GameObject>(state)?.state()
}

#[inline]
fn call(
    converter: &RhaiConverter,
    member: Member,
    state: &Dynamic,
    arguments: &[&mut Dynamic],
    position: Position,
) -> RhaiResult {
    if arguments.len() > FEW_ARGUMENTS {
        super::costs::pay_for_resolving(arguments.len() + 1)?;
    }
    let mut inputs = SmallVec::<RhaiArgument, MOST_ARGUMENTS>::new();
    arguments.iter().for_each(|value| inputs.push(RhaiArgument(value)));
    read(converter, member, bytes(state), &inputs, position)
}

pub fn read(
    converter: &RhaiConverter,
    member: Member,
    state: Option<&[u8]>,
    inputs: &[RhaiArgument],
    position: Position,
) -> RhaiResult {
    serve(position, |session, turn| match session.call(turn, state, member, inputs) {
        Ok(ref answer) => Ok(converter.answer(answer)),
        Err(refusal) => Err(refusal),
    })
}

/// Handles an assignment, and also the value that Rhai writes back after a call such as
/// `game.setOfSnakes.len()`. That is no attempt to set anything unless the value has changed.
fn write(
    converter: &RhaiConverter,
    member: Option<Member>,
    state: &Dynamic,
    name: &str,
    value: &Dynamic,
    position: Position,
) -> RhaiResult {
    if let Some(member) = member.filter(|_| !is_assignment(position)) {
        let is_computed =
            matches!(member, Member::Builtin(Builtin::Fuel | Builtin::MatchFuel | Builtin::Move));
        if is_computed || equal(&call(converter, member, state, &[], position)?, value) {
            return Ok(Dynamic::UNIT);
        }
    }
    serve(position, |session, turn| {
        session.assign(turn, bytes(state), name, &RhaiArgument(value))
    })?;
    Ok(Dynamic::UNIT)
}

fn is_assignment(position: Position) -> bool {
    host::with(|host| host.script.assigns_at(position))
}

fn text(value: &Dynamic) -> &str {
    inner::<ImmutableString>(value).map_or("", |text| text)
}

/// `game["name"]`. Rhai also comes here for a property that it does not know.
fn define_indexers(module: &mut Module, api: &Rc<Api>, converter: &Rc<RhaiConverter>) {
    let (known, values) = (api.clone(), converter.clone());
    define(
        module,
        FuncRegistration::new_index_getter(),
        &[STATE, TEXT],
        move |position, inputs| {
            let member = serve(position, |_, _| known.member(text(inputs[1])))?;
            if known.is_field(member) {
                return call(&values, member, inputs[0], &[], position);
            }
            let (values, state) = (values.clone(), inputs[0].clone());
            #[allow(deprecated, reason = "Rhai marks what it may still change that way")]
            let bound = FnPtr::from_fn("member", move |context, arguments| {
                call(&values, member, &state, arguments, context.call_position())
            });
            Ok(bound?.into())
        },
    );
    let (known, values) = (api.clone(), converter.clone());
    let setter = FuncRegistration::new_index_setter();
    define(module, setter, &[STATE, TEXT, ANY], move |position, inputs| {
        let name = text(inputs[1]);
        let field = known.find(name).filter(|member| known.is_field(*member));
        write(&values, field, inputs[0], name, inputs[2], position)
    });
}

fn record(value: &Dynamic) -> &Record {
    inner(value).expect("Rhai calls a function with the types that it was registered for")
}

/// The part of a record with this name or position.
fn part<'a>(record: &'a Record, key: &Dynamic) -> Option<&'a Dynamic> {
    match key.as_int() {
        Ok(index @ 0..) => record.parts().get(index as usize),
        Ok(from_end) => record.parts().iter().nth_back(!from_end as usize),
        Err(_) => record.field(|name| *name.text == *text(key)),
    }
}

#[cold]
fn no_such_part(record: &Record, key: &dyn std::fmt::Display, position: Position) -> RhaiResult {
    serve(position, |_, _| {
        let has = match record.names() {
            [] => format!("its parts are numbered from 0 to {}", record.parts().len() as INT - 1),
            names => format!("it has {}", agon_core::listed(names.iter().map(|n| &n.text), 20)),
        };
        Err(Refusal::error(format!("{record} has no `{key:.60}`; {has}")))
    })
}

fn define_records(module: &mut Module, converter: &RhaiConverter) {
    let named = FuncRegistration::new;
    for key in [TEXT, TypeId::of::<INT>()] {
        define(module, FuncRegistration::new_index_getter(), &[RECORD, key], |position, inputs| {
            let (record, key) = (record(inputs[0]), &*inputs[1]);
            part(record, key).map_or_else(|| no_such_part(record, key, position), |v| Ok(v.clone()))
        });
        let setter = FuncRegistration::new_index_setter();
        define(module, setter, &[RECORD, key, ANY], |position, inputs| {
            let is_same =
                part(record(inputs[0]), inputs[1]).is_some_and(|old| equal(old, inputs[2]));
            if is_same && !is_assignment(position) {
                return Ok(Dynamic::UNIT);
            }
            serve(position, |_, _| Err(Refusal::read_only()))
        });
    }
    for name in [named("len"), FuncRegistration::new_getter("len")] {
        define(module, name, &[RECORD], |_, inputs| {
            Ok((record(inputs[0]).parts().len() as INT).into())
        });
    }
    for name in converter.field_names() {
        let (getter, name) = (FuncRegistration::new_getter(&name.text), name.clone());
        define(module, getter, &[RECORD], move |position, inputs| {
            let record = record(inputs[0]);
            let field = record.field(|known| known.id == name.id);
            field.map_or_else(|| no_such_part(record, &name.text, position), |v| Ok(v.clone()))
        });
    }
    for name in ["to_string", "to_debug", "print", "debug"] {
        define(module, named(name), &[RECORD], |_, inputs| {
            super::costs::pay_for_text(inputs[0])?;
            Ok(record(inputs[0]).to_string().into())
        });
    }
    for ty in [RECORD, TypeId::of::<Map>()] {
        define(module, named("to_json"), &[ty], |_, inputs| super::json::to_json(inputs[0]));
    }
    for (operator, when_equal) in [("==", true), ("!=", false)] {
        for (types, ours) in [([RECORD, ANY], 0), ([ANY, RECORD], 1)] {
            define(module, named(operator), &types, move |_, inputs| {
                Ok((equal(inputs[ours], inputs[1 - ours]) == when_equal).into())
            });
        }
    }
    module.set_iter(RECORD, |value| Box::new(Vec::from(record(&value).parts()).into_iter()));
}
