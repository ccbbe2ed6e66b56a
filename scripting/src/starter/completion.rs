//! One game's bot API as annotations for the Lua language server, which most editors use.

use std::collections::BTreeMap;
use std::fmt::Write;

use agon_core::{GameInfo, Type};

use super::one_line;
use crate::api::{Builtin, Member, members_of};

const SETTINGS: &str = r#"{
  "runtime.version": "Lua 5.4",
  "runtime.builtin": { "io": "disable", "debug": "disable" },
  "diagnostics.disable": ["lowercase-global"]
}
"#;

pub fn files(game: &GameInfo) -> Vec<(&'static str, String)> {
    vec![("game.d.lua", annotations(game)), (".luarc.json", SETTINGS.to_owned())]
}

/// What each named type stands for.
#[derive(Default)]
struct Aliases(BTreeMap<String, String>);

impl Aliases {
    fn of(&mut self, ty: &Type) -> String {
        let (name, meaning) = match ty {
            Type::Bool => return "boolean".to_owned(),
            Type::Int { .. } => return "integer".to_owned(),
            Type::Set(element) => return format!("{}[]", self.of(element)),
            Type::Enum(ty) => (Some(&ty.name), one_of(ty.members.iter().map(|member| &**member))),
            Type::Record(record) => {
                let fields = record.fields.iter().enumerate().map(|(index, field)| {
                    let name = record
                        .names
                        .get(index)
                        .map_or(format!("[{}]", index + 1), |name| key(name));
                    format!("{name}: {}", self.of(field))
                });
                (record.name.as_ref(), format!("{{ {} }}", fields.collect::<Vec<_>>().join(", ")))
            }
        };
        let Some(name) = name.filter(|name| is_name(name) && *name != "Game") else {
            return meaning;
        };
        let is_this = *self.0.entry(name.clone()).or_insert_with(|| meaning.clone()) == meaning;
        if is_this { name.clone() } else { format!("({meaning})") }
    }
}

fn one_of<'a>(members: impl Iterator<Item = &'a str>) -> String {
    members.map(|member| format!("{member:?}")).collect::<Vec<_>>().join("|")
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn key(name: &str) -> String {
    if is_name(name) { name.to_owned() } else { format!("[{name:?}]") }
}

fn annotations(game: &GameInfo) -> String {
    let mut aliases = Aliases::default();
    aliases.0.insert("Seat".to_owned(), one_of(game.seats.iter().map(String::as_str)));
    let mv = game.move_type.as_ref().map_or("any".to_owned(), |ty| aliases.of(ty));
    let mut fields = String::new();
    for (name, member) in members_of(game) {
        let (ty, doc) = match member {
            Member::Builtin(builtin) => (builtin_type(builtin, &mv), builtin.info().doc),
            Member::Function(index) => {
                let function = &game.functions[index];
                let result = aliases.of(&function.result);
                let parameters = function.parameters.iter();
                let parameters = parameters
                    .map(|parameter| format!("{}: {}", parameter.name, aliases.of(&parameter.ty)));
                let parameters = parameters.collect::<Vec<_>>().join(", ");
                let call =
                    if parameters.is_empty() { parameters } else { format!("fun({parameters}): ") };
                (format!("{call}{result}"), &*function.doc)
            }
        };
        let _ = writeln!(fields, "---@field {} {ty} # {}", key(&name), one_line(doc));
    }
    let aliases = aliases.0.iter().map(|(name, meaning)| format!("---@alias {name} {meaning}\n"));
    format!(
        "---@meta\n-- The bot API of {}, for your editor. Agon made it from the rules, and never runs it.\n\n\
         {}\n---@class Game\n{}",
        one_line(game.name()),
        aliases.collect::<String>(),
        fields.replace(" # \n", "\n"),
    )
}

fn builtin_type(builtin: Builtin, mv: &str) -> String {
    let ty = match builtin {
        Builtin::Me => "Seat",
        Builtin::Turn => "Seat?",
        Builtin::Seats | Builtin::Acting => "Seat[]",
        Builtin::Move => "MOVE",
        Builtin::Terminal => "boolean",
        Builtin::Fuel | Builtin::Step => "integer",
        Builtin::MatchFuel => "integer?",
        Builtin::Legal => "fun(seat?: Seat): MOVE[]",
        Builtin::RandomMove => "fun(seat?: Seat): MOVE",
        Builtin::IsLegal => "fun(move: MOVE): boolean",
        Builtin::Score => "fun(seat?: Seat): integer",
        Builtin::Fork => "fun(): Game",
        Builtin::After => "fun(...: MOVE): Game",
        Builtin::Hash => "fun(): integer",
        Builtin::Playouts => "fun(count?: integer, steps?: integer): table<Seat, number>",
        Builtin::Facts => "fun(...: any): any[]",
        Builtin::Holds => "fun(...: any): boolean",
        Builtin::CanSee => "fun(name: string, ...: any): boolean",
        Builtin::Draw => "fun(kind: string, attributes: table)",
    };
    ty.replace("MOVE", mv)
}
