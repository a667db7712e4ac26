//! The files that `printf` and `table` write.
//!
//! Their text is buffered in memory and written when the run is complete, so a failed run leaves
//! existing files unchanged, however many statements write to them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use orbitope_files::{
    Access, AtomicFile, Diagnostic, FileId, FileUsage, Unescaper, append_to_file, check_appendable,
    is_stream,
};
use rustc_hash::FxHashMap;

/// The statement that writes to a file.
#[derive(Clone, Copy, PartialEq)]
pub enum WriteMode {
    /// `printf ... >>`.
    Append,
    /// `printf ... >`.
    Truncate,
    /// `table ... OUT`.
    Table,
}

pub struct Outputs {
    /// The files of the run, apart from the model's outputs that are in `files`.
    usage: FileUsage,
    files: Vec<OutputFile>,
    index_by_id: BTreeMap<FileId, usize>,
    /// A cache that avoids resolving the path for each `printf` of a loop.
    index_by_name: FxHashMap<String, usize>,
}

struct OutputFile {
    path: PathBuf,
    is_stream: bool,
    /// The last statement that discarded the content, or `Append` if none has.
    mode: WriteMode,
    /// Whether all output of the model to this file is on disk.
    is_committed: bool,
    /// Whether `pending_text` replaces the content on disk.
    replaces_content: bool,
    pending_text: String,
}

impl Outputs {
    pub fn new(usage: FileUsage) -> Self {
        Self {
            usage,
            files: Vec::new(),
            index_by_id: BTreeMap::new(),
            index_by_name: FxHashMap::default(),
        }
    }

    pub fn usage(&self) -> &FileUsage {
        &self.usage
    }

    /// Fails if `path` cannot be written, or if writing it would destroy another file of the run.
    pub fn check_output(&self, path: &Path, mode: WriteMode) -> Result<(), Diagnostic> {
        if mode == WriteMode::Append {
            self.usage.check(path, Access::Append).and_then(|()| check_appendable(path))
        } else {
            self.usage.check(path, Access::Replace).and_then(|()| AtomicFile::check_writable(path))
        }
    }

    /// Queues `text` for the file `name`.
    pub fn write(&mut self, name: &str, mode: WriteMode, text: &str) -> Result<(), Diagnostic> {
        let index = self.find_or_add_file(name, mode)?;
        let file = &mut self.files[index];
        if mode != WriteMode::Append && !file.is_stream {
            self.usage.check(&file.path, Access::Replace)?;
            // The language allows a second `printf >` to truncate the file again.
            if [mode, file.mode].contains(&WriteMode::Table) && !file.pending_text.is_empty() {
                let message = "two outputs would write to this file, and the first would be lost";
                return Err(Diagnostic::about_file(name, message)
                    .with_note("give each table a file of its own"));
            }
            (file.mode, file.replaces_content) = (mode, true);
            file.pending_text.clear();
        }
        file.is_committed = false;
        file.pending_text.push_str(text);
        Ok(())
    }

    fn find_or_add_file(&mut self, name: &str, mode: WriteMode) -> Result<usize, Diagnostic> {
        if let Some(&index) = self.index_by_name.get(name) {
            return Ok(index);
        }
        let path = &to_path(name);
        self.check_output(path, mode)?;
        let index = *self.index_by_id.entry(FileId::new(path)).or_insert(self.files.len());
        if index == self.files.len() {
            self.files.push(OutputFile {
                path: path.to_owned(),
                is_stream: is_stream(path),
                mode: WriteMode::Append,
                is_committed: false,
                replaces_content: false,
                pending_text: String::new(),
            });
        }
        self.index_by_name.insert(name.to_owned(), index);
        Ok(index)
    }

    /// Protects the table at `path` from outputs, unless all its content is the model's own.
    pub fn register_table(&mut self, path: &Path) -> Result<(), Diagnostic> {
        match self.index_by_id.get(&FileId::new(path)) {
            Some(&index) if self.files[index].mode != WriteMode::Append => Ok(()),
            _ => self.usage.register(path, Access::Read),
        }
    }

    /// Writes what is queued for `path` now, since the model is about to read it.
    pub fn commit(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let index = self.index_by_id.get(&FileId::new(path));
        index.map_or(Ok(()), |&index| self.files[index].commit())
    }

    /// Writes every file that can be written, and reports the first that cannot.
    pub fn commit_all(&mut self) -> Result<(), Diagnostic> {
        self.files.iter_mut().map(OutputFile::commit).fold(Ok(()), Result::and)
    }
}

impl OutputFile {
    fn commit(&mut self) -> Result<(), Diagnostic> {
        if std::mem::replace(&mut self.is_committed, true) {
            return Ok(());
        }
        let bytes = to_bytes(&std::mem::take(&mut self.pending_text));
        if std::mem::take(&mut self.replaces_content) {
            AtomicFile::write_with(&self.path, |out| out.write_all(&bytes))
        } else {
            append_to_file(&self.path, &bytes)
        }
    }
}

/// Restores the bytes of the model that were not UTF-8.
fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Unescaper(Vec::with_capacity(text.len()));
    bytes.write_all(text.as_bytes()).expect("writing to a vector cannot fail");
    bytes.0
}

/// Converts a file `name` of the model to a path. On Unix, a path is bytes in any encoding.
pub fn to_path(name: &str) -> PathBuf {
    #[cfg(unix)]
    let name: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(to_bytes(name));
    name.into()
}
