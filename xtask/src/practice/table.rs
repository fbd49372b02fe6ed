//! The practice log as a file: a Markdown table that people also edit.
//!
//! A write adds one line or changes one cell. Every other byte stays as it is, whatever it is.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use fs_err as fs;

use crate::repo::{self, Repo};

pub const FILE: &str = "labs/practice-log.md";
pub const COLUMNS: [&str; 12] = [
    "date",
    "lab",
    "attempt",
    "result",
    "interview",
    "full",
    "budget",
    "runs",
    "hints",
    "solution",
    "failed",
    "note",
];
/// What Markdown or HTML would read as more than text.
const SPECIAL: &str = "\\|<>*`[]&~";

/// A line of the table.
#[derive(Debug)]
pub struct Line {
    /// From 1.
    pub number: usize,
    /// As written, with escapes.
    cells: Vec<String>,
    columns: Vec<String>,
}

impl Line {
    /// The text under `column`, which is empty if there is no such column or cell.
    pub fn get(&self, column: &str) -> String {
        let cell = self.columns.iter().zip(&self.cells).find(|(name, _)| *name == column);
        cell.map(|(_, cell)| unescape(cell.trim())).unwrap_or_default()
    }

    pub fn has_too_many_cells(&self) -> bool {
        self.cells.iter().skip(self.columns.len()).any(|cell| !cell.trim().is_empty())
    }
}

#[derive(Debug)]
pub struct Table {
    path: PathBuf,
    /// Each with its ending.
    raw: Vec<Vec<u8>>,
    pub lines: Vec<Line>,
    /// The columns of the last table of ours, and how many lines come before its end.
    end: Option<(Vec<String>, usize)>,
}

impl Table {
    pub fn read(repo: &Repo) -> Result<Self> {
        let path = repo.path(FILE);
        if !path.exists() {
            return Ok(Self::parse(path, b"# Practice log\n"));
        }
        let bytes = fs::read(&path)?;
        ensure!(!bytes.contains(&0), "{FILE} is not UTF-8 text, perhaps UTF-16. Save it as UTF-8");
        // Through any link, so that a write replaces the file and not the link.
        Ok(Self::parse(fs::canonicalize(path)?, &bytes))
    }

    fn parse(path: PathBuf, bytes: &[u8]) -> Self {
        // Markdown ends a line with LF, CRLF or a lone CR.
        let same_line = |byte: &u8, next: &u8| *byte != b'\n' && (*byte != b'\r' || *next == b'\n');
        let raw: Vec<Vec<u8>> = bytes.chunk_by(same_line).map(Into::into).collect();
        let (mut lines, mut end) = (Vec::new(), None);
        let (mut columns, mut fenced) = (None::<Vec<String>>, false);
        for (index, line) in raw.iter().enumerate() {
            fenced ^= line.trim_ascii_start().starts_with(b"```");
            let Some(cells) = split(line).filter(|_| !fenced) else { continue };
            let names: Vec<_> = cells.iter().map(|cell| column_name(cell)).collect();
            let is_ours = ["date", "lab"].iter().all(|name| names.iter().any(|it| it == name));
            if is_ours
                || raw
                    .get(index + 1)
                    .and_then(|next| split(next))
                    .is_some_and(|next| is_rule(&next))
            {
                columns = is_ours.then_some(names);
            }
            let Some(columns) = &columns else { continue };
            // A `|` in prose below the table makes no row.
            let adjoins = end.as_ref().is_some_and(|(_, end)| *end == index);
            if is_ours || adjoins || line.trim_ascii_start().starts_with(b"|") {
                end = Some((columns.clone(), index + 1));
                if !is_ours && !is_rule(&cells) && cells.iter().any(|cell| !cell.trim().is_empty())
                {
                    lines.push(Line { number: index + 1, cells, columns: columns.clone() });
                }
            }
        }
        Self { path, raw, lines, end }
    }

    /// Adds a row at the end of the table, in the table's own order of columns.
    pub fn add(mut self, cell: impl Fn(&str) -> String) -> Result<()> {
        let (columns, mut at) = self.end.take().unwrap_or_default();
        let mut text = Vec::new();
        let columns = if columns.is_empty() { COLUMNS.map(String::from).into() } else { columns };
        if at == 0 {
            text.extend([String::new(), join(&columns), join(&COLUMNS.map(|_| "---".into()))]);
            at = self.raw.len();
        }
        text.push(join(&columns.iter().map(|column| escape(&cell(column))).collect::<Vec<_>>()));
        let ending = self.ending();
        let is_open = self.raw[..at].last().is_some_and(|before| !before.ends_with(b"\n"));
        let lead = if is_open { ending } else { "" };
        self.raw.insert(at, format!("{lead}{}{ending}", text.join(ending)).into());
        self.write()
    }

    /// Adds to the note of the row of this attempt.
    pub fn annotate(mut self, attempt: &str, note: &str) -> Result<()> {
        let line = self.lines.iter().rfind(|line| line.get("attempt") == attempt);
        let place =
            line.and_then(|line| Some((line, line.columns.iter().position(|it| it == "note")?)));
        let editable = place.filter(|(line, _)| str::from_utf8(&self.raw[line.number - 1]).is_ok());
        let Some((line, column)) = editable else {
            anyhow::bail!(
                "{FILE} has no note that can be changed for {attempt}. Add yours by hand"
            );
        };
        let mut cells = line.cells.clone();
        cells.resize(cells.len().max(column + 1), " ".into());
        let separator = if cells[column].trim().is_empty() { " " } else { "; " };
        cells[column] = format!("{}{separator}{} ", cells[column].trim_end(), escape(note));
        self.raw[line.number - 1] = format!("|{}|{}", cells.join("|"), self.ending()).into();
        self.write()
    }

    fn ending(&self) -> &'static str {
        if self.raw.first().is_some_and(|line| line.ends_with(b"\r\n")) { "\r\n" } else { "\n" }
    }

    fn write(&self) -> Result<()> {
        repo::write_whole(&self.path, self.raw.concat())
    }
}

/// The cells of a line that has any `|`. The outer ones are optional, as in Markdown.
fn split(line: &[u8]) -> Option<Vec<String>> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim_start_matches('\u{feff}').trim();
    let (mut cells, mut escaped) = (vec![String::new()], false);
    for letter in text.strip_prefix('|').unwrap_or(text).chars() {
        match letter {
            '|' if !escaped => cells.push(String::new()),
            _ => cells.last_mut()?.push(letter),
        }
        escaped = letter == '\\' && !escaped;
    }
    let is_row = cells.len() > 1 || text.starts_with('|');
    cells.pop_if(|last| last.is_empty());
    is_row.then_some(cells)
}

/// The first word, so that `**Date**` and `Interview (min)` are still known.
fn column_name(cell: &str) -> String {
    let mut words = cell.split(|letter: char| !letter.is_alphabetic());
    words.find(|word| !word.is_empty()).unwrap_or_default().to_lowercase()
}

fn is_rule(cells: &[String]) -> bool {
    let dashes =
        |cell: &String| cell.contains('-') && cell.chars().all(|letter| "-: ".contains(letter));
    !cells.is_empty() && cells.iter().all(dashes)
}

pub fn join(cells: &[String]) -> String {
    format!("| {} |", cells.join(" | "))
}

/// Text that stays one cell of plain text.
pub fn escape(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    // A tilde that leads a cell is ours, and marks an estimate.
    let is_special = |at: usize, letter: char| SPECIAL.contains(letter) && (at, letter) != (0, '~');
    let escaped = |(at, letter)| is_special(at, letter).then_some('\\').into_iter().chain([letter]);
    line.char_indices().flat_map(escaped).collect()
}

fn unescape(cell: &str) -> String {
    let mut letters = cell.chars().filter(|letter| !letter.is_control()).peekable();
    std::iter::from_fn(|| match letters.next()? {
        '\\' => letters.next_if(|next| SPECIAL.contains(*next)).or(Some('\\')),
        letter => Some(letter),
    })
    .collect()
}
