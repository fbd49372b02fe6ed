//! The practice log's file: a Markdown table that learners also edit by hand.
//!
//! A write adds one row or changes one cell. Every other byte is kept, including prose, other
//! tables and text that is not valid UTF-8.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use fs_err as fs;

use crate::repo::{self, Repo};

/// The log's path from the root of the repository.
pub const FILE: &str = "labs/practice-log.md";
/// The columns of a new log. Learners may reorder them, and add their own.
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
/// The characters that need a backslash, because Markdown or HTML would read them as markup.
const SPECIAL: &str = "\\|<>*`[]&~";

/// One data row of the table, split into cells but not yet interpreted.
#[derive(Debug)]
pub struct Line {
    /// The line number in the file, counted from 1.
    pub number: usize,
    /// The cells as they are written, with their padding and escapes.
    cells: Vec<String>,
    /// The column names from the header above this line.
    columns: Vec<String>,
}

impl Line {
    /// The text under `column`, which is empty if there is no such column or cell.
    pub fn get(&self, column: &str) -> String {
        let cell = self.columns.iter().zip(&self.cells).find(|(name, _)| *name == column);
        cell.map(|(_, cell)| unescape(cell.trim())).unwrap_or_default()
    }

    /// Whether there is text beyond the last column, which an unescaped `|` usually causes.
    pub fn has_too_many_cells(&self) -> bool {
        self.cells.iter().skip(self.columns.len()).any(|cell| !cell.trim().is_empty())
    }
}

/// The whole file, with the rows of the log picked out.
///
/// A table belongs to the log if it has a `date` and a `lab` column. There may be several.
#[derive(Debug)]
pub struct Table {
    path: PathBuf,
    /// Every line of the file, byte for byte, with its line ending.
    raw_lines: Vec<Vec<u8>>,
    /// The data rows of the log's tables.
    pub lines: Vec<Line>,
    /// Where the log's last table ends, or `None` if the file has no such table.
    end: Option<TableEnd>,
}

/// The place at which a new row is inserted.
#[derive(Debug)]
struct TableEnd {
    /// The index in `raw_lines` just after the table's last line.
    index: usize,
    /// The table's column names, in its own order.
    columns: Vec<String>,
}

impl Table {
    /// Reads the log. A missing file is an empty log.
    pub fn read(repo: &Repo) -> Result<Self> {
        let path = repo.path(FILE);
        if !path.exists() {
            return Ok(Self::parse(path, b"# Practice log\n"));
        }
        let bytes = fs::read(&path)?;
        ensure!(!bytes.contains(&0), "{FILE} is not UTF-8 text, perhaps UTF-16. Save it as UTF-8");
        // Symbolic links are resolved, so that a write replaces the file and not a link to it.
        Ok(Self::parse(fs::canonicalize(path)?, &bytes))
    }

    fn parse(path: PathBuf, bytes: &[u8]) -> Self {
        let raw_lines = split_lines(bytes);
        let mut lines = Vec::new();
        let mut end = None;
        // The columns of the table being read, or `None` if that table is not part of the log.
        let mut current_columns = None;
        for (index, cells) in lines_with_cells(&raw_lines) {
            if let Some(columns) = parse_log_header(&cells) {
                end = Some(TableEnd { index: index + 1, columns: columns.clone() });
                current_columns = Some(columns);
                continue;
            }
            if is_table_header(&raw_lines, index) {
                current_columns = None;
            }
            let Some(columns) = &current_columns else { continue };
            // Prose below the table may contain a `|` too. A row either starts with one or comes
            // directly after another row.
            let follows_a_row = end.as_ref().is_some_and(|end| end.index == index);
            if !follows_a_row && !raw_lines[index].trim_ascii_start().starts_with(b"|") {
                continue;
            }
            end = Some(TableEnd { index: index + 1, columns: columns.clone() });
            if !is_delimiter_row(&cells) && cells.iter().any(|cell| !cell.trim().is_empty()) {
                lines.push(Line { number: index + 1, cells, columns: columns.clone() });
            }
        }
        Self { path, raw_lines, lines, end }
    }

    /// Appends a row to the log's last table, or to a new table if there is none, and saves the
    /// file. `cell` gives the text for a column's name.
    pub fn add(mut self, cell: impl Fn(&str) -> String) -> Result<()> {
        let mut new_lines = Vec::new();
        let end = self.end.take().unwrap_or_else(|| {
            let columns = COLUMNS.map(String::from).to_vec();
            let delimiter_row = join_cells(&COLUMNS.map(|_| "---".into()));
            new_lines.extend([String::new(), join_cells(&columns), delimiter_row]);
            TableEnd { index: self.raw_lines.len(), columns }
        });
        let cells: Vec<_> = end.columns.iter().map(|column| escape(&cell(column))).collect();
        new_lines.push(join_cells(&cells));

        let line_ending = self.line_ending();
        let mut text = new_lines.join(line_ending) + line_ending;
        let previous_line = self.raw_lines[..end.index].last();
        if previous_line.is_some_and(|line| !line.ends_with(b"\n")) {
            text.insert_str(0, line_ending);
        }
        self.raw_lines.insert(end.index, text.into());
        self.write()
    }

    /// Appends `note` to the note cell in the row of `attempt`, and saves the file.
    pub fn annotate(mut self, attempt: &str, note: &str) -> Result<()> {
        let Some((line, column)) = self.find_note_cell(attempt) else {
            bail!("{FILE} has no note that can be changed for {attempt}. Add yours by hand");
        };
        let index = line.number - 1;
        let mut cells = line.cells.clone();
        cells.resize(cells.len().max(column + 1), " ".into());
        let separator = if cells[column].trim().is_empty() { " " } else { "; " };
        cells[column] = format!("{}{separator}{} ", cells[column].trim_end(), escape(note));
        self.raw_lines[index] = format!("|{}|{}", cells.join("|"), self.line_ending()).into();
        self.write()
    }

    /// The row of `attempt` and the index of its note column. A row that is not valid UTF-8 is not
    /// returned, because rewriting it would change its other cells.
    fn find_note_cell(&self, attempt: &str) -> Option<(&Line, usize)> {
        let line = self.lines.iter().rfind(|line| line.get("attempt") == attempt)?;
        let column = line.columns.iter().position(|name| name == "note")?;
        let is_utf8 = str::from_utf8(&self.raw_lines[line.number - 1]).is_ok();
        is_utf8.then_some((line, column))
    }

    /// The line ending for new lines: CRLF if the file's first line has it, and otherwise LF.
    fn line_ending(&self) -> &'static str {
        let uses_crlf = self.raw_lines.first().is_some_and(|line| line.ends_with(b"\r\n"));
        if uses_crlf { "\r\n" } else { "\n" }
    }

    fn write(&self) -> Result<()> {
        repo::write_whole(&self.path, self.raw_lines.concat())
    }
}

/// Splits a file into lines that keep their endings. Markdown allows LF, CRLF and a lone CR.
fn split_lines(bytes: &[u8]) -> Vec<Vec<u8>> {
    let ends_line = |byte: u8, next: u8| byte == b'\n' || (byte == b'\r' && next != b'\n');
    bytes.chunk_by(|&byte, &next| !ends_line(byte, next)).map(Vec::from).collect()
}

/// The index and the cells of each line that has a `|` and is outside fenced code blocks.
fn lines_with_cells(raw_lines: &[Vec<u8>]) -> Vec<(usize, Vec<String>)> {
    let mut found = Vec::new();
    let mut in_code_block = false;
    for (index, line) in raw_lines.iter().enumerate() {
        if line.trim_ascii_start().starts_with(b"```") {
            in_code_block = !in_code_block;
        }
        if !in_code_block && let Some(cells) = split_cells(line) {
            found.push((index, cells));
        }
    }
    found
}

/// Splits a line at each unescaped `|`, or returns `None` if it has none. As in Markdown, the `|`
/// at either end of a row is optional.
fn split_cells(line: &[u8]) -> Option<Vec<String>> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim_start_matches('\u{feff}').trim();
    let mut cells = vec![String::new()];
    let mut escaped = false;
    for character in text.strip_prefix('|').unwrap_or(text).chars() {
        match character {
            '|' if !escaped => cells.push(String::new()),
            _ => cells.last_mut()?.push(character),
        }
        escaped = character == '\\' && !escaped;
    }
    let is_row = cells.len() > 1 || text.starts_with('|');
    cells.pop_if(|last| last.is_empty());
    is_row.then_some(cells)
}

/// The column names, if these cells are the header of one of the log's tables.
fn parse_log_header(cells: &[String]) -> Option<Vec<String>> {
    let names: Vec<_> = cells.iter().map(|cell| column_name(cell)).collect();
    let has_column = |wanted: &str| names.iter().any(|name| name == wanted);
    (has_column("date") && has_column("lab")).then_some(names)
}

/// The first word of a header cell in lower case, so that `**Date**` and `Interview (min)` are
/// still recognized.
fn column_name(cell: &str) -> String {
    let mut words = cell.split(|character: char| !character.is_alphabetic());
    words.find(|word| !word.is_empty()).unwrap_or_default().to_lowercase()
}

/// Whether the line at `index` starts a table, which it does if a delimiter row follows it.
fn is_table_header(raw_lines: &[Vec<u8>], index: usize) -> bool {
    let next_cells = raw_lines.get(index + 1).and_then(|line| split_cells(line));
    next_cells.is_some_and(|cells| is_delimiter_row(&cells))
}

/// Whether these cells are the row of dashes under a header, such as `| --- | :-: |`.
fn is_delimiter_row(cells: &[String]) -> bool {
    let is_dashes = |cell: &String| {
        cell.contains('-') && cell.chars().all(|character| "-: ".contains(character))
    };
    !cells.is_empty() && cells.iter().all(is_dashes)
}

/// Formats cells that are already escaped as one Markdown row.
pub fn join_cells(cells: &[String]) -> String {
    format!("| {} |", cells.join(" | "))
}

/// Makes `text` safe to put in a cell, by joining it into one line and escaping its markup.
pub fn escape(text: &str) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let mut escaped = String::new();
    for (offset, character) in line.char_indices() {
        // A leading tilde marks an estimated time, as in `~15`, and reads better unescaped.
        let marks_an_estimate = offset == 0 && character == '~';
        if SPECIAL.contains(character) && !marks_an_estimate {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Removes the backslashes that [`escape`] adds, and any control characters.
fn unescape(cell: &str) -> String {
    let mut characters = cell.chars().filter(|character| !character.is_control()).peekable();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && SPECIAL.contains(*next));
        text.push(escaped.unwrap_or(character));
    }
    text
}
