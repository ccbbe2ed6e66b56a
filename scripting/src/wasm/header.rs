//! `agon.h`: one game's bot API in C or C++.

use std::fmt::Write;
use std::sync::Arc;

use agon_core::{EnumType, GameInfo, Type};

use super::c_types::{CType, CTypes, identifier, literal};
use crate::api::{Builtin, Member, members_of};

const ABI: &str = include_str!("c/agon_abi.h");
const NAMES: [&str; 2] = ["agon.h", "agon_abi.h"];

/// The name and text of each header that a bot needs.
pub fn headers(info: &GameInfo, is_cpp: bool) -> [(&'static str, String); 2] {
    [(NAMES[0], Header::new(info, is_cpp).text()), (NAMES[1], ABI.to_owned())]
}

/// Whether a submission's file is a copy of one of the headers, perhaps for other parameters.
pub fn is_generated(path: &str) -> bool {
    NAMES.iter().any(|name| path.rsplit('/').next() == Some(name))
}

enum CParameter {
    Typed(String, CType),
    /// Any number of values of any type.
    Rest,
    /// The arguments of `draw`.
    Shape,
}

enum CResult {
    Value(CType),
    State,
    Terms,
    Nothing,
}

/// One function of the header. C has no overloading, so there its name has an ending.
struct Overload {
    ending: &'static str,
    parameters: Vec<CParameter>,
    returns: CResult,
}

struct Header<'a> {
    info: &'a GameInfo,
    is_cpp: bool,
    types: CTypes,
    seat: CType,
    mv: CType,
    moves: CType,
    imports: String,
    declarations: String,
    definitions: String,
}

impl<'a> Header<'a> {
    fn new(info: &'a GameInfo, is_cpp: bool) -> Header<'a> {
        let mut types = CTypes::new(is_cpp);
        let members = info.seats.iter().map(|seat| seat.as_str().into()).collect();
        let seat = types.of(&Type::Enum(Arc::new(EnumType { name: "Seat".into(), members })));
        // Records with names come first, so that those without can take theirs.
        let parameters = info.functions.iter().flat_map(|function| &function.parameters);
        let results = info.functions.iter().map(|function| &function.result);
        for ty in results.chain(parameters.map(|parameter| &parameter.ty)).chain(&info.move_type) {
            if matches!(ty, Type::Record(record) if record.name.is_some()) {
                types.of(ty);
            }
        }
        let mv = match &info.move_type {
            Some(ty) => {
                let mv = types.of(ty);
                types.alias(mv, "Move")
            }
            None => untyped_move(&mut types, is_cpp),
        };
        let moves = types.list(&mv);
        let moves = if is_cpp { moves } else { types.alias(moves, "MoveList") };
        let (imports, declarations, definitions) = Default::default();
        Header { info, is_cpp, types, seat, mv, moves, imports, declarations, definitions }
    }

    fn text(mut self) -> String {
        let info = self.info;
        let body = "  AgonValue agon_parts[AGON_PARTS];\n  (void)agon_parts;\n";
        let body = format!(
            "{body}  AgonValue agon_given = agon_pack_{}(move, agon_parts);\n  agon_set_move({}, &agon_given);\n",
            self.mv.suffix,
            self.state()
        );
        self.comment(&format!("Sets your move, `{}`. {}", info.controlled, info.controlled_doc));
        self.function("", "void", "setMove", vec![format!("{} move", self.mv.spelling)], &body);
        for (index, (name, member)) in members_of(info).iter().enumerate() {
            let import = format!("agon_member_{index}");
            let _ = writeln!(
                self.imports,
                "AGON_IMPORT(\"game\", {}) AgonMember {import};",
                literal(name)
            );
            self.comment(match *member {
                Member::Function(function) => &info.functions[function].doc,
                Member::Builtin(Builtin::Move) => "Your last accepted move.",
                Member::Builtin(builtin) => builtin.info().doc,
            });
            for overload in self.overloads(*member) {
                self.overload(&identifier(name), &import, overload);
            }
        }
        if info.move_type.is_none() {
            self.comment("A move as a term, such as (mark 1 1).");
            let parameters = vec![CParameter::Typed("move".into(), self.mv.clone())];
            self.overload(
                "term",
                "agon_term",
                Overload { ending: "", parameters, returns: CResult::Terms },
            );
        }
        self.assembled()
    }

    fn assembled(self) -> String {
        let Header { types, imports, declarations, definitions, .. } = &self;
        let (class, entry) = match self.is_cpp {
            true => (
                format!(
                    "/* The game, or a state forked from it. */\nclass Game : public agon::agon_share {{\npublic:\n  \
                     using agon_share::agon_share;\n{declarations}}};\n\n/* You write this. */\nvoid decide(Game &game);\n"
                ),
                "Game game;",
            ),
            false => (
                format!("{declarations}\n/* You write this. */\nvoid decide(Game game);\n"),
                "Game game = {0};",
            ),
        };
        // C's lists are types that its declarations need; C++ has its own.
        let (early, late) =
            if self.is_cpp { ("", &*types.conversions) } else { (&*types.conversions, "") };
        format!(
            "/* The bot API of {name}. Agon makes this file from the rules, and makes it anew when it
   compiles a bot, so do not edit it. An undefined integer is AGON_UNDEF. */
#ifndef AGON_H
#define AGON_H

#include \"agon_abi.h\"

{types}{early}
{class}
/* The rest connects these to Agon. */

#define AGON_PARTS {parts}
{late}{imports}
{definitions}AGON_C __attribute__((weak, export_name(\"decide\"))) void agon_decide(void) {{
  {entry}
  decide(game);
  fflush(stdout);
}}

#endif
",
            name = identifier(self.info.name()),
            types = types.declarations,
            parts = types.most_parts.max(1),
        )
    }

    fn overloads(&mut self, member: Member) -> Vec<Overload> {
        use CParameter::{Rest, Shape, Typed};
        use CResult::{Nothing, State, Terms, Value};
        let one = |parameters, returns| Overload { ending: "", parameters, returns };
        let typed = |name: &str, ty: &CType| Typed(identifier(name), ty.clone());
        let builtin = match member {
            Member::Builtin(builtin) => builtin,
            Member::Function(index) => {
                let function = &self.info.functions[index];
                let parameters =
                    function.parameters.iter().enumerate().map(|(index, parameter)| {
                        let is_unique =
                            function.parameters.iter().filter(|p| p.name == parameter.name).count()
                                == 1;
                        let number =
                            if is_unique { String::new() } else { (index + 1).to_string() };
                        typed(&format!("{}{number}", parameter.name), &self.types.of(&parameter.ty))
                    });
                return vec![one(parameters.collect(), Value(self.types.of(&function.result)))];
            }
        };
        let (seat, mv) = (self.seat.clone(), self.mv.clone());
        let (truth, int, wide) =
            (CType::plain("bool"), CType::plain("int"), CType::plain("int64_t"));
        let of_seat = |ty: CType| {
            let parameters = vec![typed("seat", &seat)];
            vec![
                one(vec![], Value(ty.clone())),
                Overload { ending: "Of", parameters, returns: Value(ty) },
            ]
        };
        let only = |returns| vec![one(vec![], returns)];
        match builtin {
            Builtin::Me | Builtin::Turn => only(Value(seat.clone())),
            Builtin::Seats | Builtin::Acting => only(Value(self.types.list(&seat))),
            Builtin::Move => only(Value(mv)),
            Builtin::Terminal => only(Value(truth)),
            Builtin::Hash | Builtin::Fuel | Builtin::MatchFuel => only(Value(wide)),
            Builtin::Step => only(Value(int)),
            Builtin::Fork => only(State),
            Builtin::Legal => of_seat(self.moves.clone()),
            Builtin::RandomMove => of_seat(mv),
            Builtin::Score => of_seat(wide),
            Builtin::IsLegal => vec![one(vec![typed("move", &mv)], Value(truth))],
            Builtin::After => vec![
                one(vec![typed("move", &mv)], State),
                Overload { ending: "All", parameters: vec![Rest], returns: State },
            ],
            Builtin::Playouts => {
                let means = self.types.list(&CType::plain("double"));
                let parameters = vec![typed("count", &int), typed("steps", &int)];
                let bounded =
                    Overload { ending: "UpTo", parameters, returns: Value(means.clone()) };
                vec![one(vec![typed("count", &int)], Value(means)), bounded]
            }
            Builtin::Facts => vec![one(vec![Rest], Terms)],
            Builtin::Holds | Builtin::CanSee => vec![one(vec![Rest], Value(truth))],
            Builtin::Draw => vec![one(vec![Shape], Nothing)],
        }
    }

    fn overload(&mut self, name: &str, import: &str, overload: Overload) {
        let Overload { ending, parameters, returns } = overload;
        let is_open = self.is_cpp && matches!(parameters[..], [CParameter::Rest]);
        let (spelt, mut body, input) = self.arguments(&parameters);
        let ask = |how| format!("{how}({import}, {}, {input})", self.state());
        let (spelling, result) = match returns {
            CResult::Value(ty) => {
                (ty.spelling, format!("return agon_read_{}({})", ty.suffix, ask("agon_ask")))
            }
            CResult::State => {
                let make = if self.is_cpp { "Game" } else { "(Game)" };
                ("Game".into(), format!("return {make}{{agon_read_int({})}}", ask("agon_ask")))
            }
            CResult::Terms if self.is_cpp => {
                ("agon::Terms".into(), format!("return agon::Terms({})", ask("agon_keep")))
            }
            CResult::Terms => ("AgonValue *".into(), format!("return {}", ask("agon_keep"))),
            CResult::Nothing => ("void".into(), ask("agon_ask")),
        };
        let _ = writeln!(body, "  {result};");
        let name = format!("{name}{}", if self.is_cpp { "" } else { ending });
        self.function(
            if is_open { "template <class... T> " } else { "" },
            &spelling,
            &name,
            spelt,
            &body,
        );
    }

    /// The parameters as they are declared, the statements that pack them, and what to pass on.
    fn arguments(&self, parameters: &[CParameter]) -> (Vec<String>, String, String) {
        let fixed = |declared: &[&str], packing: &str, input: &str| {
            (
                declared.iter().map(|text| text.to_string()).collect(),
                packing.to_owned(),
                input.to_owned(),
            )
        };
        let shape = "  AgonValue agon_given[] = {agon_text(kind), attributes};\n";
        match (parameters, self.is_cpp) {
            ([], _) => return fixed(&[], "", "0, 0"),
            ([CParameter::Rest], false) => {
                return fixed(&["const AgonValue *given", "int count"], "", "given, count");
            }
            ([CParameter::Rest], true) => {
                let packing =
                    "  const agon::Any agon_given = std::vector<agon::Any>{agon::Any(given)...};\n";
                return fixed(
                    &["const T &...given"],
                    packing,
                    "agon_given.items, agon_given.count",
                );
            }
            ([CParameter::Shape], false) => {
                return fixed(
                    &["const char *kind", "AgonValue attributes"],
                    shape,
                    "agon_given, 2",
                );
            }
            ([CParameter::Shape], true) => {
                return fixed(
                    &["const char *kind", "const agon::Attributes &attributes"],
                    shape,
                    "agon_given, 2",
                );
            }
            _ => {}
        }
        let count = parameters.len();
        let mut packing = format!(
            "  AgonValue agon_given[{count}], agon_parts[{count} * AGON_PARTS];\n  (void)agon_parts;\n"
        );
        let mut declared = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let CParameter::Typed(name, CType { spelling, suffix, item }) = parameter else {
                continue;
            };
            let target = format!("agon_given[{index}]");
            let _ = match item {
                None => writeln!(
                    packing,
                    "  {target} = agon_pack_{suffix}({name}, agon_parts + {index} * AGON_PARTS);"
                ),
                Some(item) if self.is_cpp => {
                    writeln!(packing, "  AGON_PACK_LIST({item}, {target}, {name}, {name}.size());")
                }
                Some(item) => writeln!(
                    packing,
                    "  AGON_PACK_LIST({item}, {target}, {name}.items, {name}.count);"
                ),
            };
            let by_reference = self.is_cpp && item.is_some();
            declared.push(if by_reference {
                format!("const {spelling} &{name}")
            } else {
                format!("{spelling} {name}")
            });
        }
        (declared, packing, format!("agon_given, {count}"))
    }

    fn state(&self) -> &'static str {
        if self.is_cpp { "agon_id" } else { "game.id" }
    }

    fn comment(&mut self, text: &str) {
        let indent = if self.is_cpp { "  " } else { "" };
        let text = crate::starter::one_line(text);
        self.declarations.push('\n');
        if !text.is_empty() {
            let text = text.replace("*/", "* /").replace("/*", "/ *");
            let _ = writeln!(self.declarations, "{indent}/* {text} */");
        }
    }

    fn function(
        &mut self,
        template: &str,
        result: &str,
        name: &str,
        mut parameters: Vec<String>,
        body: &str,
    ) {
        if !self.is_cpp {
            parameters.insert(0, "Game game".to_owned());
        }
        let parameters = parameters.join(", ");
        let (declaration, definition) = match self.is_cpp {
            true => (
                format!("  {template}{result} {name}({parameters}) const"),
                format!("{template}inline {result} Game::{name}({parameters}) const"),
            ),
            false => {
                let head = format!("static inline {result} game_{name}({parameters})");
                (head.clone(), head)
            }
        };
        let _ = writeln!(self.declarations, "{declaration};");
        let _ = writeln!(self.definitions, "{definition} {{\n{body}}}\n");
    }
}

/// GDL's moves have no type, so a bot knows each by a number.
fn untyped_move(types: &mut CTypes, is_cpp: bool) -> CType {
    types.declarations += "/* One of the game's moves. `term` shows what it is. */\n";
    types.declarations += match is_cpp {
        true => "enum class Move { undef = AGON_UNDEF };\n\n",
        false => "typedef int Move;\n\n",
    };
    types.conversions += "AGON_INLINE Move agon_read_Move(const AgonValue *value) { return (Move)value->integer; }
#define agon_pack_Move(move, parts) agon_value((int)move == AGON_UNDEF ? AGON_NOTHING : AGON_MOVE, (int)move)\n";
    if is_cpp {
        types.conversions += "inline agon::Any agon_any(Move move) { return agon::Term(agon_pack_Move(move, 0)); }\n";
    }
    CType::plain("Move")
}
