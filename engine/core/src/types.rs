//! The types of a game's functions and moves, and how their values cross the game interface.
//!
//! A value travels as a fixed number of words, so that a bot's call allocates nothing:
//!
//! | Type | Words |
//! |---|---|
//! | boolean, integer, enum | one: 0 or 1, the number, the member's position |
//! | record | its fields' words in order |
//! | set | one bit per [ordinal](Type::ordinal) of the element type, lowest bit first |
//!
//! An undefined value has [`UNDEF`] in every word. Sets and the fields of a record are always
//! defined, and a set is never part of a record or of another set.

use std::fmt;
use std::sync::Arc;

use crate::Value;

pub type Word = i64;

/// The word of an undefined value. No integer type includes it.
pub const UNDEF: Word = i64::MIN;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    /// `low..=high`, which is empty if `low > high`.
    Int {
        low: i64,
        high: i64,
    },
    Enum(Arc<EnumType>),
    Record(Arc<RecordType>),
    Set(Arc<Type>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct EnumType {
    pub name: String,
    pub members: Vec<Arc<str>>,
}

/// A record, or a tuple if it has no field names.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct RecordType {
    pub name: Option<String>,
    /// Empty for a tuple.
    pub names: Vec<Arc<str>>,
    pub fields: Vec<Type>,
}

impl Type {
    /// Every integer that a word can hold.
    pub const INT: Type = Type::Int { low: -i64::MAX, high: i64::MAX };

    /// How many defined values there are. `None` for sets, and from 2^62 up.
    #[inline]
    pub fn count(&self) -> Option<u64> {
        let count = match self {
            Type::Bool => 2,
            Type::Int { low, high } if low > high => 0,
            Type::Int { low, high } => high.abs_diff(*low).checked_add(1)?,
            Type::Enum(members) => members.members.len() as u64,
            Type::Record(record) => {
                record.fields.iter().try_fold(1_u64, |n, field| n.checked_mul(field.count()?))?
            }
            Type::Set(_) => return None,
        };
        (count < 1 << 62).then_some(count)
    }

    /// How many words a value takes.
    #[inline]
    pub fn width(&self) -> usize {
        match self {
            Type::Record(record) => record.fields.iter().map(Type::width).sum(),
            Type::Set(element) => element.count().unwrap_or(0).div_ceil(64).max(1) as usize,
            _ => 1,
        }
    }

    /// A value's position among the type's values in ascending order; records are ordered by
    /// their first field, then their second. `None` if the words are no value of a counted type.
    #[inline]
    pub fn ordinal(&self, words: &[Word]) -> Option<u64> {
        let count = self.count()?;
        let ordinal = match self {
            Type::Int { low, .. } => words.first()?.checked_sub(*low)? as u64,
            Type::Record(record) => {
                let mut rest = words;
                record.fields.iter().try_fold(0, |ordinal, field| {
                    let own = rest.split_off(..field.width())?;
                    Some(ordinal * field.count()? + field.ordinal(own)?)
                })?
            }
            _ => *words.first()? as u64,
        };
        (ordinal < count).then_some(ordinal)
    }

    /// Appends the words of the value at `ordinal`, which is below [`Type::count`].
    pub fn push_nth(&self, ordinal: u64, words: &mut Vec<Word>) {
        match self {
            Type::Int { low, .. } => words.push(low + ordinal as i64),
            Type::Record(record) => {
                let mut stride = self.count().unwrap_or(1);
                for field in &record.fields {
                    let count = field.count().unwrap_or(1);
                    stride /= count;
                    field.push_nth(ordinal / stride % count, words);
                }
            }
            _ => words.push(ordinal as Word),
        }
    }

    /// The value at `ordinal`, which is below [`Type::count`].
    pub fn nth(&self, ordinal: u64) -> Value {
        let mut words = Vec::new();
        self.push_nth(ordinal, &mut words);
        self.decode(&words)
    }

    /// The ordinals in a set, ascending.
    #[inline]
    pub fn elements(words: &[Word]) -> impl Iterator<Item = u64> + '_ {
        words.iter().zip((0..).step_by(64)).flat_map(|(word, base): (_, u64)| {
            crate::Seats(*word as u64).iter().map(move |bit| base + bit as u64)
        })
    }

    /// The value that the first [`Type::width`] words stand for.
    pub fn decode(&self, words: &[Word]) -> Value {
        match self {
            Type::Set(element) => {
                Value::Set(Type::elements(&words[..self.width()]).map(|n| element.nth(n)).collect())
            }
            _ if words[0] == UNDEF => Value::Undef,
            Type::Bool => Value::Bool(words[0] != 0),
            Type::Int { .. } => Value::Int(words[0]),
            Type::Enum(members) => Value::Symbol(members.members[words[0] as usize].clone()),
            Type::Record(record) => Value::Tuple(Type::decode_all(&record.fields, words)),
        }
    }

    /// The values of `types`, whose words follow each other.
    pub fn decode_all<'a>(
        types: impl IntoIterator<Item = &'a Type>,
        mut words: &[Word],
    ) -> Vec<Value> {
        let next = |ty: &Type| {
            let value = ty.decode(words);
            words = &words[ty.width()..];
            value
        };
        types.into_iter().map(next).collect()
    }

    /// Appends the words of a defined value. `None` if it is not of this type.
    pub fn encode(&self, value: &Value, words: &mut Vec<Word>) -> Option<()> {
        match (self, value) {
            (Type::Bool, Value::Bool(truth)) => words.push(Word::from(*truth)),
            (Type::Int { low, high }, Value::Int(n)) if (low..=high).contains(&n) => words.push(*n),
            (Type::Enum(members), Value::Symbol(name)) => {
                words.push(members.members.iter().position(|member| member == name)? as Word);
            }
            (Type::Record(record), Value::Tuple(fields)) if fields.len() == record.fields.len() => {
                record
                    .fields
                    .iter()
                    .zip(fields)
                    .try_for_each(|(ty, field)| ty.encode(field, words))?;
            }
            (Type::Set(element), Value::Set(elements)) => {
                let start = words.len();
                words.resize(start + self.width(), 0);
                for value in elements {
                    let ordinal = element.ordinal_of(value)? as usize;
                    words[start + ordinal / 64] |= 1 << (ordinal % 64);
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// The [ordinal](Type::ordinal) of a value.
    pub fn ordinal_of(&self, value: &Value) -> Option<u64> {
        let mut words = Vec::new();
        self.encode(value, &mut words)?;
        self.ordinal(&words)
    }

    /// Reads one value from the front of `text`, as it is displayed. Brackets and commas are
    /// optional, since the type gives the shape. Sets cannot be read.
    pub fn read(&self, text: &mut &str) -> Option<Value> {
        let gap = |c: char| c.is_whitespace() || "(),".contains(c);
        if let Type::Record(record) = self {
            let fields = record.fields.iter().map(|field| field.read(text));
            return fields.collect::<Option<_>>().map(Value::Tuple);
        }
        let rest = text.trim_start_matches(gap);
        let (token, rest) = rest.split_at(rest.find(gap).unwrap_or(rest.len()));
        *text = rest.trim_start_matches(gap);
        let value = match self {
            Type::Bool => Value::Bool(token.parse().ok()?),
            Type::Int { .. } => Value::Int(token.parse().ok()?),
            _ => Value::symbol(token),
        };
        self.encode(&value, &mut Vec::new()).map(|()| value)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Bool => f.write_str("Bool"),
            _ if *self == Type::INT => f.write_str("Int"),
            Type::Int { low, high } => write!(f, "{low}..{high}"),
            Type::Enum(members) => f.write_str(&members.name),
            Type::Record(record) => match &record.name {
                Some(name) => f.write_str(name),
                None => {
                    let field = |(index, ty): (usize, &Type)| match record.names.get(index) {
                        Some(name) => format!("{name}: {ty}"),
                        None => ty.to_string(),
                    };
                    let fields: Vec<String> = record.fields.iter().enumerate().map(field).collect();
                    write!(f, "({})", fields.join(", "))
                }
            },
            Type::Set(element) => write!(f, "set of {element}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair() -> Type {
        let fields = vec![Type::Int { low: -1, high: 40 }, Type::Bool];
        Type::Record(Arc::new(RecordType { name: None, names: Vec::new(), fields }))
    }

    #[test]
    fn ordinals_ascend_with_values() {
        let values: Vec<Value> = (0..pair().count().unwrap()).map(|n| pair().nth(n)).collect();
        assert!(values.is_sorted() && values.len() == 84);
        for (ordinal, value) in values.iter().enumerate() {
            assert_eq!(pair().ordinal_of(value), Some(ordinal as u64));
            assert_eq!(pair().read(&mut value.to_string().as_str()).as_ref(), Some(value));
        }
        assert_eq!(pair().ordinal(&[-2, 0]), None);
        assert_eq!(pair().ordinal(&[UNDEF, UNDEF]), None);
    }

    #[test]
    fn a_set_survives_its_words() {
        let ty = Type::Set(Arc::new(pair()));
        let set = Value::Set(vec![pair().nth(0), pair().nth(63), pair().nth(83)]);
        let mut words = Vec::new();
        ty.encode(&set, &mut words).unwrap();
        assert_eq!(words, [1 | 1 << 63, 1 << 19]);
        assert_eq!(ty.decode(&words), set);
    }
}
