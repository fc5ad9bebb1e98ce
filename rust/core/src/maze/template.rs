//! A text with named blanks, cut once and filled for many items.

pub enum Part<Blank> {
    Text(String),
    Blank(Blank),
}

/// Cuts `template` at each `{name}` that `blank` knows. Other braces stay text.
pub(super) fn cut<B>(template: &str, blank: impl Fn(&str) -> Option<B>) -> Vec<Part<B>> {
    let (mut parts, mut text_start) = (Vec::new(), 0);
    for (at, _) in template.match_indices('{') {
        if let Some((name, _)) = template[at + 1..].split_once('}')
            && let Some(blank) = blank(name)
        {
            parts.extend([Part::Text(template[text_start..at].into()), Part::Blank(blank)]);
            text_start = at + name.len() + 2;
        }
    }
    parts.push(Part::Text(template[text_start..].into()));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_are_blanks() {
        let parts = cut("{a}{\"b\": {a}} {c} {", |name| (name == "a").then_some(()));
        let shown = parts.iter().map(|part| match part {
            Part::Text(text) => text.as_str(),
            Part::Blank(()) => "_",
        });
        assert_eq!(shown.collect::<String>(), "_{\"b\": _} {c} {");
    }
}
