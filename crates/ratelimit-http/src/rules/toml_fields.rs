//! Reads typed values from a TOML document, with errors that give the line and the fix.
//!
//! This works on the TOML parser's own tree and does not use serde, whose errors quote the value
//! that they found. In a rules file, that value may be an API key.

use std::fmt::Display;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::RulesError;

type Result<T> = std::result::Result<T, RulesError>;

/// The text of a TOML document, with an index of its lines.
pub(super) struct Document {
    text: String,
    /// The byte offset of each line feed in `text`.
    line_ends: Vec<usize>,
}

impl Document {
    /// Lines may end with LF, CRLF or CR.
    pub(super) fn new(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { text, line_ends }
    }

    /// Parses the document, and passes its top-level table to `read`.
    pub(super) fn read<T>(&self, read: impl FnOnce(Table<'_>) -> Result<T>) -> Result<T> {
        let root = DeTable::parse(&self.text).map_err(|error| self.syntax_error(&error))?;
        read(Table { document: self, fields: root.get_ref(), line: 1 })
    }

    /// The parser's error is not kept as the source, because it prints the text of the line.
    fn syntax_error(&self, error: &toml::de::Error) -> RulesError {
        let line = error.span().map(|span| self.line_at(span.start));
        let line_text = line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default();
        let mut message = error.message().to_owned();
        // Text that was pasted from a web page often has these characters, which are hard to spot.
        if line_text.contains(['\u{a0}', '“', '”', '‘', '’']) {
            message += "; this line has a curly quote or a no-break space, so type it again";
        }
        RulesError::new(message).at_line(line)
    }

    /// The number of the line that contains the byte at `offset`, counted from 1.
    fn line_at(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }
}

/// A TOML table: the top level of the document, or one such as `[[rule]]`.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    document: &'a Document,
    fields: &'a DeTable<'a>,
    /// The line on which the table starts.
    line: usize,
}

impl<'a> Table<'a> {
    pub(super) fn get(self, name: &str) -> Option<Field<'a>> {
        self.fields.get(name).map(|value| Field { document: self.document, value })
    }

    pub(super) fn require(self, name: &str) -> Result<Field<'a>> {
        let missing = || RulesError::new(format!("missing field `{name}`"));
        self.get(name).ok_or_else(|| missing().at_line(Some(self.line)))
    }

    /// Converts the text of the field `name` with `parse`, if the table has that field.
    pub(super) fn parse<T>(
        self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(name).map(|field| field.parse(parse)).transpose()
    }

    /// Fails if the table has a field that is not in `known`.
    pub(super) fn deny_unknown_fields(self, known: &[&str]) -> Result<()> {
        let Some(name) = self.fields.keys().find(|name| !known.contains(&&**name.get_ref())) else {
            return Ok(());
        };
        let line = self.document.line_at(name.span().start);
        let name = name.get_ref();
        // A misspelled name is worth quoting, but anything else may be a misplaced API key.
        let is_a_word =
            name.len() < 20 && name.chars().all(|it| it.is_alphabetic() || "_-".contains(it));
        let quoted = if is_a_word { format!(" `{name}`") } else { String::new() };
        let message = format!("unknown field{quoted}, expected one of `{}`", known.join("`, `"));
        Err(RulesError::new(message).at_line(Some(line)))
    }
}

/// The value of one field. Each method fails, naming the field's line, if it has another type.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    document: &'a Document,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub(super) fn text(self) -> Result<&'a str> {
        match self.value.get_ref() {
            DeValue::String(text) => Ok(text),
            DeValue::Array(_) => Err(self.error("this takes one value: write a rule for each")),
            _ => Err(self.error("this must be text in quotes")),
        }
    }

    pub(super) fn integer(self) -> Result<i64> {
        let DeValue::Integer(digits) = self.value.get_ref() else {
            return Err(self.error("this must be a whole number, without quotes"));
        };
        i64::from_str_radix(digits.as_str(), digits.radix())
            .map_err(|error| self.error("this number is too large").caused_by(error))
    }

    pub(super) fn boolean(self) -> Result<bool> {
        let value = self.value.get_ref().as_bool();
        value.ok_or_else(|| self.error("this must be true or false, without quotes"))
    }

    /// The tables of an array of tables, such as all the `[[rule]]` tables.
    pub(super) fn tables(self) -> Result<Vec<Table<'a>>> {
        let fix = "write [[rule]] and [[tier]] as tables, with double brackets";
        let items = self.value.get_ref().as_array().ok_or_else(|| self.error(fix))?;
        let table = |value| {
            let item = Self { value, ..self };
            let fields = item.value.get_ref().as_table().ok_or_else(|| item.error(fix))?;
            Ok(Table { document: self.document, fields, line: item.line() })
        };
        items.iter().map(table).collect()
    }

    /// Converts the field's text with `parse`.
    pub(super) fn parse<T>(self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(self.text()?).map_err(|error| self.locate(error))
    }

    /// Converts each text in a list with `parse`. A single text counts as a list of one.
    pub(super) fn parse_list<T>(self, mut parse: impl FnMut(&str) -> Result<T>) -> Result<Vec<T>> {
        let items = match self.value.get_ref() {
            DeValue::Array(items) => items,
            _ => std::slice::from_ref(self.value),
        };
        let parse_item = |item: &Spanned<DeValue<'_>>| match item.get_ref() {
            DeValue::String(text) => parse(text).map_err(|error| self.locate(error)),
            _ => Err(self.error("write text in quotes, or a list such as [\"a\", \"b\"]")),
        };
        items.iter().map(parse_item).collect()
    }

    pub(super) fn line(self) -> usize {
        self.document.line_at(self.value.span().start)
    }

    /// A new error on this field's line.
    pub(super) fn error(self, message: impl Display) -> RulesError {
        self.locate(RulesError::new(message))
    }

    /// Adds this field's line to an error.
    pub(super) fn locate(self, error: impl Into<RulesError>) -> RulesError {
        error.into().at_line(Some(self.line()))
    }
}
