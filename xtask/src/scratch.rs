//! A throwaway attempt under `target/`, for grading a starter, a reference or a pitfall.

use std::path::PathBuf;

use anyhow::Result;

use crate::grade::{self, Verdict};
use crate::lab::{Lab, scaffold};
use crate::repo::{self, Repo};

pub struct Scratch<'a> {
    pub repo: &'a Repo,
    pub lab: &'a Lab,
    pub folder: PathBuf,
}

impl<'a> Scratch<'a> {
    /// Each `purpose` has its own folder, so that two commands can run at once.
    pub fn new(repo: &'a Repo, lab: &'a Lab, purpose: &str) -> Self {
        Self { repo, lab, folder: repo.path(format!("target/labs/{purpose}-{}", lab.name)) }
    }

    pub fn write_starter(&self) -> Result<()> {
        for (path, text) in scaffold::starter(self.lab)? {
            self.write(&path, &text)?;
        }
        scaffold::refresh(self.repo, self.lab, &self.folder)
    }

    pub fn write_reference(&self) -> Result<()> {
        self.write_starter()?;
        let mut files = self.lab.files.iter();
        files.try_for_each(|file| {
            self.write(&file.path, &repo::read_text(&self.repo.path(&file.reference))?)
        })
    }

    pub fn read(&self, path: &str) -> Result<String> {
        repo::read_text(&self.folder.join(path))
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        repo::write_whole(&self.folder.join(path), text)
    }

    pub fn grade(&self) -> Result<Verdict> {
        grade::run(self.repo, self.lab, &self.folder)
    }
}
