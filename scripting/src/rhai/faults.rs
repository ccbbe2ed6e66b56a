//! Rhai's errors in the words of a fault.

use std::any::type_name;

use agon_core::{closest, listed};
use rhai::{Dynamic, EvalAltResult, ImmutableString, Position};

use super::game::usage;
use super::runtime::{DEEPEST_CALL, MOST_VARIABLES};
use super::script::Script;
use super::values::{GameObject, Record, RhaiArgument, inner};
use crate::api::{Api, show};

/// Why bots lack a function that Rhai or a well-known package of it has, and what to use instead.
pub fn missing_facility(name: &str) -> Option<String> {
    let instead = match name {
        "sleep" => "there is no clock, and the match waits for your decision",
        "timestamp" | "elapsed" | "now" | "time" => "there is no clock; watch `game.fuel` instead",
        "eval" | "parse_json" => "write it as code, or `import` one of your own files",
        "open_file" | "open_dir" | "read_file" | "write_file" | "read_line" | "input" | "env" => {
            "there are no files or environment; keep data in `this`, and `print` to your log"
        }
        "get_fn_metadata_list" => "ask `is_def_fn` instead",
        _ => return None,
    };
    Some(format!("bots cannot use `{name}`: {instead}"))
}

/// The error at the root of `error`, and the innermost position that is known.
pub fn root(mut error: EvalAltResult) -> (EvalAltResult, Position) {
    let mut position = Position::NONE;
    loop {
        position = error.take_position().or_else(position);
        match error {
            EvalAltResult::ErrorInFunctionCall(_, _, inner, _)
            | EvalAltResult::ErrorInModule(_, inner, _) => error = *inner,
            _ => break,
        }
    }
    rename_types(&mut error);
    (error, position)
}

/// Some of Rhai's errors call a record or a state by its name in Rust.
pub fn rename_types(error: &mut EvalAltResult) {
    use EvalAltResult::*;
    match error {
        ErrorInFunctionCall(_, _, inner, _) | ErrorInModule(_, inner, _) => rename_types(inner),
        ErrorMismatchDataType(_, text, _)
        | ErrorMismatchOutputType(_, text, _)
        | ErrorFunctionNotFound(text, _)
        | ErrorIndexingType(text, _) => {
            for (rust, own) in [
                (type_name::<Record>(), Record::NAME),
                (type_name::<GameObject>(), GameObject::NAME),
            ] {
                if text.contains(rust) {
                    *text = text.replace(rust, own);
                }
            }
        }
        _ => {}
    }
}

/// The text that an error was raised with.
pub fn thrown(error: &EvalAltResult) -> Option<&str> {
    let EvalAltResult::ErrorRuntime(value, _) = error else { return None };
    inner::<ImmutableString>(value).map(|text| &text[..text.floor_char_boundary(4000)])
}

pub fn explain(error: &EvalAltResult, api: &Api, script: &Script) -> String {
    use EvalAltResult::*;
    let advice = match error {
        ErrorRuntime(value, _) => return thrown(error).map_or_else(|| threw(value), str::to_owned),
        ErrorFunctionNotFound(call, _) => return no_function(call, api, script),
        ErrorStackOverflow(_) => {
            return format!("calls are nested over {DEEPEST_CALL} deep; is a recursion endless?");
        }
        ErrorTooManyVariables(_) => return too_many_variables(),
        ErrorDataRace(..) => {
            "a closure used a variable while a method of it was running; \
             put the list in a variable of its own first"
        }
        ErrorVariableNotFound(name, _) if name == "game" => "pass `game` to the function",
        ErrorVariableNotFound(..) => {
            "a function sees its parameters, its own variables and the file's constants; \
             keep what must last in `this`"
        }
        ErrorUnboundThis(_) => "call the function as `this.name()` to give it your memory",
        ErrorMismatchDataType(wanted, input, _) if wanted == "string" && input != "()" => {
            "a map's keys are strings, so write `map[`${key}`]`"
        }
        ErrorDotExpr(text, _) if text.contains("type '()'") => "the value is undefined",
        ErrorIndexingType(text, _) if text.starts_with("()") => "the value is undefined",
        _ => return error.to_string(),
    };
    format!("{error}; {advice}")
}

pub fn too_many_variables() -> String {
    format!("a function may have {MOST_VARIABLES} variables")
}

fn threw(value: &Dynamic) -> String {
    format!("the bot threw {}", show(&RhaiArgument(value)))
}

/// Explains a call that Rhai writes as `name (type, type)`.
fn no_function(call: &str, api: &Api, script: &Script) -> String {
    let call = call.replace("&str | ImmutableString | String", "string");
    let Some((name, types)) = call.strip_suffix(')').and_then(|call| call.split_once(" (")) else {
        return call;
    };
    let own = script.functions().filter(|function| function.name == name);
    let own = listed(own.map(|function| format!("`{function}`")), 4);
    let member = api.member(name);
    if let Some(why) = missing_facility(name).filter(|_| member.is_err()) {
        return why;
    }
    let is_on_game = types.split(", ").next() == Some(GameObject::NAME);
    let names = || script.functions().map(|function| function.name.as_str());
    let advice = match member {
        _ if !own.is_empty() => format!("; you have {own}"),
        Ok(member) => format!("; write {}", usage(api, name, member)),
        Err(_) if is_on_game && ["==", "!="].contains(&name) => {
            "; compare states by their `hash()`".to_owned()
        }
        Err(refusal) if is_on_game => return refusal.message().to_owned(),
        Err(_) if name == "contains" && types.starts_with("map") => {
            "; a map's keys are strings, so write `${key}` in backticks".to_owned()
        }
        Err(_) if name.starts_with("random") => "; use `rand(0..n)` or `rand_float()`".to_owned(),
        Err(_) if types.contains("()") => "; `()` is an undefined value".to_owned(),
        Err(_) => {
            closest(name, names()).map_or(String::new(), |n| format!("; did you mean `{n}`?"))
        }
    };
    format!("there is no function `{name}({types})`{advice}")
}
