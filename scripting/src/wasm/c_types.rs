//! A game's types in C or C++.

use std::fmt::Write;

use agon_core::{EnumType, RecordType, Type};

/// Words that C, C++ or the headers take. A name of the rules that is one of them gets a `_`.
const TAKEN: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch \
    char class compl concept const consteval constexpr constinit continue decltype default delete do \
    double else enum errno explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register requires restrict return short signed sizeof static stderr stdin stdout struct switch \
    template this throw true try typedef typeid typename typeof undef union unsigned using virtual \
    void volatile while xor xor_eq EOF FILE INFINITY NAN NULL int64_t size_t Game game setMove \
    term std agon decide defined name";

/// `name` as an identifier.
pub fn identifier(name: &str) -> String {
    let letter = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let plain: String = name.chars().map(letter).collect();
    match plain.chars().next() {
        None | Some('0'..='9') => format!("_{plain}"),
        _ if TAKEN.split_whitespace().any(|taken| taken == plain) => plain + "_",
        _ => plain,
    }
}

fn distinct(mut name: String, is_taken: impl Fn(&String) -> bool) -> String {
    while is_taken(&name) {
        name.push('_');
    }
    name
}

/// A type as a function's signature spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CType {
    pub spelling: String,
    /// What follows `agon_read_` and `agon_pack_` in the names of its conversions.
    pub suffix: String,
    /// The suffix of the items, if it is a list.
    pub item: Option<String>,
}

impl CType {
    pub fn plain(name: &str) -> CType {
        CType { spelling: name.to_owned(), suffix: name.to_owned(), item: None }
    }
}

/// The types of one header. Each is declared when it is first asked for.
#[derive(Default)]
pub struct CTypes {
    is_cpp: bool,
    /// What students read.
    pub declarations: String,
    pub conversions: String,
    /// The most values that the parts of one record take.
    pub most_parts: usize,
    /// The name of each type, after a text that is the same for types that C cannot tell apart.
    known: Vec<(String, String)>,
    names: Vec<String>,
}

enum TypeLookup {
    Declared(CType),
    /// The name under which the caller must now declare the type.
    NewName(String),
}

impl CTypes {
    pub fn new(is_cpp: bool) -> CTypes {
        CTypes { is_cpp, ..CTypes::default() }
    }

    pub fn of(&mut self, ty: &Type) -> CType {
        match ty {
            Type::Bool => CType::plain("bool"),
            Type::Int { low, high } if *low > i32::MIN.into() && *high <= i32::MAX.into() => {
                CType::plain("int")
            }
            Type::Int { .. } => CType::plain("int64_t"),
            Type::Enum(members) => self.enumeration(members),
            Type::Record(record) => self.record(record),
            Type::Set(element) => {
                let element = self.of(element);
                self.list(&element)
            }
        }
    }

    pub fn list(&mut self, item: &CType) -> CType {
        let suffix = format!("{}List", item.suffix);
        if !self.names.contains(&suffix) {
            self.names.push(suffix.clone());
            let _ = writeln!(self.conversions, "AGON_LIST_OF({})", item.suffix);
        }
        let spelling =
            if self.is_cpp { format!("std::vector<{}>", item.spelling) } else { suffix.clone() };
        CType { spelling, suffix, item: Some(item.suffix.clone()) }
    }

    /// Gives a type a second name, unless that is taken.
    pub fn alias(&mut self, ty: CType, name: &str) -> CType {
        let name = identifier(name);
        let declaration = format!("typedef {} {name};\n\n", ty.suffix);
        let part = if ty.item.is_some() { &mut self.conversions } else { &mut self.declarations };
        if !self.names.contains(&name) {
            self.names.push(name.clone());
            *part += &declaration;
        }
        if part.contains(&declaration) { CType { spelling: name, ..ty } } else { ty }
    }

    /// The type that is known by `key`, or else a fresh name for it.
    fn find(&mut self, key: String, name: &str) -> TypeLookup {
        if let Some((_, known)) = self.known.iter().find(|(known, _)| *known == key) {
            return TypeLookup::Declared(CType::plain(known));
        }
        let name = distinct(identifier(name), |name| self.names.contains(name));
        self.names.push(name.clone());
        self.known.push((key, name.clone()));
        TypeLookup::NewName(name)
    }

    fn enumeration(&mut self, ty: &EnumType) -> CType {
        let name = match self.find(format!("{ty:?}"), &ty.name) {
            TypeLookup::Declared(known) => return known,
            TypeLookup::NewName(name) => name,
        };
        let mut members: Vec<String> = Vec::new();
        for member in &ty.members {
            // In C a member follows its type's name, as do `undef` and the function `name`.
            let own = identifier(member);
            let own = if self.is_cpp { &own } else { own.trim_end_matches('_') };
            let is_taken =
                |own: &String| members.contains(own) || ["undef", "name"].contains(&own.as_str());
            members.push(distinct(own.to_owned(), is_taken));
        }
        let texts: Vec<String> = ty.members.iter().map(|member| literal(member)).collect();
        let packed = ty
            .members
            .iter()
            .zip(&texts)
            .map(|(member, text)| format!("{{{text}, {}}}", member.len()));
        let (packed, count) = (packed.collect::<Vec<_>>().join(", "), members.len());
        let (out, hidden) = (&mut self.declarations, &mut self.conversions);
        let _ = if self.is_cpp {
            writeln!(out, "enum class {name} {{ {}, undef = AGON_UNDEF }};\n", members.join(", "))
        } else {
            let members: String =
                members.iter().map(|member| format!("{name}_{member}, ")).collect();
            writeln!(out, "typedef enum {{ {members}{name}_undef = AGON_UNDEF }} {name};\n")
        };
        let _ = writeln!(
            hidden,
            "static const struct {{ const char *text; int bytes; }} agon_names_{name}[] = {{{packed}}};
AGON_INLINE {name} agon_read_{name}(const AgonValue *value) {{ return ({name})value->integer; }}
AGON_INLINE AgonValue agon_pack_{name}({name} value, AgonValue *parts) {{
  (void)parts;
  if ((unsigned)value >= {count}) return agon_int((int)value);
  return agon_pointer(AGON_TEXT, agon_names_{name}[(int)value].text, agon_names_{name}[(int)value].bytes);
}}
AGON_INLINE const char *{name}_name({name} value) {{
  return (unsigned)value < {count} ? agon_names_{name}[(int)value].text : \"undef\";
}}"
        );
        if self.is_cpp {
            let _ = writeln!(
                hidden,
                "inline const char *name({name} value) {{ return {name}_name(value); }}
inline bool defined({name} value) {{ return value != {name}::undef; }}
inline agon::Any agon_any({name} value) {{ return agon::Term(agon_pack_{name}(value, nullptr)); }}"
            );
        }
        CType::plain(&name)
    }

    fn record(&mut self, ty: &RecordType) -> CType {
        // Positions have fields of any integer, and students print them with %d.
        let narrowed =
            |field| if field == &Type::INT { CType::plain("int") } else { self.of(field) };
        let types: Vec<CType> = ty.fields.iter().map(narrowed).collect();
        let field_name =
            |index: usize| ty.names.get(index).map_or(format!("_{index}"), |name| identifier(name));
        let fields: Vec<(String, &str)> =
            types.iter().enumerate().map(|(index, ty)| (field_name(index), &*ty.suffix)).collect();
        let name = match self.find(format!("{fields:?}"), ty.name.as_deref().unwrap_or("Tuple")) {
            TypeLookup::Declared(known) => {
                return ty.name.as_ref().map_or(known.clone(), |name| self.alias(known, name));
            }
            TypeLookup::NewName(name) => name,
        };
        self.most_parts = self.most_parts.max(parts(&ty.fields));
        let each = |gap: &str, write: &dyn Fn(usize, &str, &str) -> String| {
            let written = fields.iter().enumerate().map(|(n, (field, ty))| write(n, field, ty));
            written.collect::<Vec<_>>().join(gap)
        };
        let members = each("", &|_, field, ty| format!("  {ty} {field};\n"));
        let _ = if self.is_cpp {
            let order = format!("  auto operator<=>(const {name} &) const = default;\n");
            writeln!(self.declarations, "struct {name} {{\n{members}{order}}};\n")
        } else {
            writeln!(self.declarations, "typedef struct {{\n{members}}} {name};\n")
        };
        let read = each(", ", &|n, _, ty| format!("agon_read_{ty}(value + (is_record ? {n} : 0))"));
        let packed = each("", &|n, field, ty_name| {
            let own = fields.len() + parts(&ty.fields[..n]) - n;
            format!("  parts[{n}] = agon_pack_{ty_name}(value.{field}, parts + {own});\n")
        });
        let is_record = |n: usize| matches!(ty.fields[n], Type::Record(_));
        let equal = each(" && ", &|n, field, ty| match is_record(n) {
            true => format!("{ty}_equal(a.{field}, b.{field})"),
            false => format!("a.{field} == b.{field}"),
        });
        let defined = each(" && ", &|n, field, ty| match is_record(n) {
            true => format!("{ty}_defined(value.{field})"),
            false => format!("(int64_t)value.{field} != AGON_UNDEF"),
        });
        let _ = writeln!(
            self.conversions,
            "AGON_INLINE {name} agon_read_{name}(const AgonValue *value) {{
  bool is_record = value->kind == AGON_LIST;
  if (is_record) value = value->items;
  {name} record = {{{read}}};
  return record;
}}
AGON_INLINE AgonValue agon_pack_{name}({name} value, AgonValue *parts) {{
{packed}  return agon_list(parts, {count});
}}
AGON_INLINE bool {name}_equal({name} a, {name} b) {{ return {equal}; }}
AGON_INLINE bool {name}_defined({name} value) {{ return {defined}; }}",
            count = fields.len()
        );
        if self.is_cpp {
            let any = each(", ", &|_, field, _| format!("value.{field}"));
            let mixed = each("", &|_, field, _| {
                format!(
                    "    mixed = mixed * 8191 + hash<decltype(value.{field})>()(value.{field});\n"
                )
            });
            let _ = writeln!(
                self.conversions,
                "inline bool defined({name} value) {{ return {name}_defined(value); }}
inline agon::Any agon_any({name} value) {{ return std::vector<agon::Any>{{{any}}}; }}
template <> struct std::hash<{name}> {{
  size_t operator()(const ::{name} &value) const {{
    size_t mixed = 0;
{mixed}    return mixed;
  }}
}};"
            );
        }
        CType::plain(&name)
    }
}

/// How many values these fields take, with those of the records among them.
fn parts(fields: &[Type]) -> usize {
    let inner =
        |field: &Type| if let Type::Record(record) = field { parts(&record.fields) } else { 0 };
    fields.len() + fields.iter().map(inner).sum::<usize>()
}

/// `text` as a string of C.
pub fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'_' | b'-' | b' ' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
