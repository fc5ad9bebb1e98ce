//! Reads records that need no judgement: valid JSON, with each field once, in order and plain.

/// So many digits fit any table's integers.
const MOST_DIGITS: usize = 18;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Integer,
    Boolean,
    Cell,
    /// One of some lower-case words.
    Choice,
    /// A cell for each of some numbers.
    Cells,
}

pub enum Value<'a> {
    Integer(u64),
    Boolean(bool),
    Text(&'a str),
    Cells(Vec<(&'a str, &'a str)>),
}

/// The values of one record, or of a list of them, in a row. Each field is a name, a kind, and
/// the words of its choice or the numbers of its cells.
pub fn exact_records<'a>(
    text: &'a str,
    fields: &[(String, Kind, Vec<String>)],
    is_list: bool,
) -> Option<Vec<Value<'a>>> {
    let (mut json, mut values) = (Json(text), Vec::with_capacity(text.len() / 8));
    if is_list {
        json.skip('[')?;
    }
    loop {
        for (place, (name, kind, words)) in fields.iter().enumerate() {
            json.key(name, place)?;
            values.push(json.value(*kind, words)?);
        }
        json.skip('}')?;
        if !is_list || json.skip(',').is_none() {
            break;
        }
    }
    if is_list {
        json.skip(']')?;
    }
    json.skip_space();
    json.0.is_empty().then_some(values)
}

/// The text that is still to be read.
struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.bytes().take_while(wanted).count());
        self.0 = rest;
        taken
    }

    fn skip_space(&mut self) {
        self.take(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
    }

    fn skip(&mut self, mark: char) -> Option<()> {
        self.skip_space();
        self.0.strip_prefix(mark).map(|rest| self.0 = rest)
    }

    fn string(&mut self) -> Option<&'a str> {
        self.skip('"')?;
        let inside = self.take(|byte| *byte != b'"');
        self.skip('"').map(|()| inside)
    }

    fn key(&mut self, name: &str, place: usize) -> Option<&'a str> {
        self.skip(if place == 0 { '{' } else { ',' })?;
        let key = self.string().filter(|it| *it == name)?;
        self.skip(':').map(|()| key)
    }

    fn cell(&mut self) -> Option<&'a str> {
        self.string().filter(|name| {
            let row = name.trim_start_matches(|it: char| it.is_ascii_uppercase());
            let is_row = row.bytes().all(|it| it.is_ascii_digit()) && !row.starts_with('0');
            (1..=4).contains(&(name.len() - row.len())) && (1..=7).contains(&row.len()) && is_row
        })
    }

    fn value(&mut self, kind: Kind, words: &[String]) -> Option<Value<'a>> {
        self.skip_space();
        Some(match kind {
            Kind::Integer => {
                let digits = self.take(u8::is_ascii_digit);
                let is_plain = digits == "0" || !digits.starts_with('0');
                Value::Integer(
                    digits.parse().ok().filter(|_| is_plain && digits.len() <= MOST_DIGITS)?,
                )
            }
            Kind::Boolean => Value::Boolean(self.take(u8::is_ascii_lowercase).parse().ok()?),
            Kind::Cell => Value::Text(self.cell()?),
            Kind::Choice => Value::Text(self.string().filter(|it| words.iter().any(|w| w == it))?),
            Kind::Cells => {
                let entry = |(place, it): (_, &String)| Some((self.key(it, place)?, self.cell()?));
                let cells = words.iter().enumerate().map(entry).collect::<Option<_>>()?;
                self.skip('}').map(|()| Value::Cells(cells))?
            }
        })
    }
}
