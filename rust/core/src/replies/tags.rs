//! Reads one XML-like tag as models write it: in any letter case, with spaces or attributes.

const LONGEST_TAG: usize = 96;

pub struct Tag<'a> {
    pub name: &'a [u8],
    pub closing: bool,
    pub length: usize,
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with.
    pub fn at(text: &'a [u8]) -> Option<Self> {
        let window = &text[..text.len().min(LONGEST_TAG)];
        let rest = window.strip_prefix(b"<")?.trim_ascii_start();
        let closed = rest.strip_prefix(b"/").or_else(|| rest.strip_prefix(b"\\/"));
        let rest = closed.unwrap_or(rest).trim_ascii_start();
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_:|-".contains(byte);
        let (name, rest) = rest.split_at(rest.iter().take_while(in_name).count());
        // `<|think|>` and `<channel|>` are a tokenizer's own marks.
        if !name.first()?.is_ascii_alphabetic() || name.ends_with(b"|") {
            return None;
        }
        let end = rest.iter().position(|byte| b"<>".contains(byte))?;
        let attributes = rest[..end].trim_ascii();
        let well_formed =
            rest[end] == b'>' && (attributes.is_empty() || attributes.contains(&b'='));
        let length = window.len() - rest.len() + end + 1;
        well_formed.then_some(Self { name, closing: closed.is_some(), length })
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }
}
