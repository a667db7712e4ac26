//! Reading and writing real files.

use std::fs;
use std::io::Write;
use std::path::Path;

use orbitope_files::{
    Access, AtomicFile, FileLock, FileUsage, LockError, Source, Unescaper, append_to_file,
    get_format_suffix,
};
use tempfile::tempdir;

fn write_atomically(path: &Path, bytes: &[u8]) {
    let mut file = AtomicFile::create(path).unwrap();
    file.write_all(bytes).unwrap();
    file.commit().unwrap();
}

#[test]
fn format_suffix_ignores_the_compression_suffix() {
    let suffixes = ["a.b.MPS.GZ", "a.lp", "a.mod.bz2", "a.gz", "a"];
    let suffixes = suffixes.map(|name| get_format_suffix(Path::new(name)).unwrap_or_default());
    assert_eq!(suffixes, ["mps", "lp", "mod", "", ""]);
}

#[test]
fn suffix_selects_compression_and_truncated_files_are_rejected() {
    let directory = tempdir().unwrap();
    for (name, magic) in [("a.lp.gz", &b"\x1f\x8b"[..]), ("a.lp.bz2", b"BZh")] {
        let path = directory.path().join(name);
        write_atomically(&path, "\u{feff}Maximize é".as_bytes());
        assert_eq!(Source::read(&path).unwrap().text(), "Maximize é");
        let stored = fs::read(&path).unwrap();
        assert!(stored.starts_with(magic));
        fs::write(&path, &stored[..stored.len() - 5]).unwrap();
        assert!(Source::read(&path).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn bytes_that_are_not_utf8_stay_distinct_and_are_written_back() {
    let bytes = b"t\xE9 t\xE8 t\xC3\xA9 t\xF4\x8F t\xF4\x8F\xBF\xBD";
    let source = Source::from_bytes("names", bytes.to_vec());
    let names = Vec::from_iter(source.text().split(' '));
    assert_eq!(names[..3], ["t\u{10FEE9}", "t\u{10FEE8}", "té"]);

    let every_pair = (0..=u16::MAX).flat_map(u16::to_be_bytes);
    for bytes in [bytes.to_vec(), every_pair.collect()] {
        let mut written = Unescaper(Vec::new());
        write!(written, "{}", Source::from_bytes("bytes", bytes.clone()).text()).unwrap();
        assert_eq!(written.0, bytes);
    }
}

#[test]
fn decompression_bomb_is_rejected() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("endless.mps.gz");
    write_atomically(&path, &vec![b'x'; 1 << 20]);
    fs::write(&path, fs::read(&path).unwrap().repeat(5000)).unwrap();
    assert!(Source::read(&path).unwrap_err().message().contains("expands past the limit"));
}

#[test]
fn uncommitted_output_leaves_the_file_unchanged() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("a.sol");
    write_atomically(&path, b"old");
    AtomicFile::create(&path).unwrap().write_all(&[b'x'; 100_000]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
fn unwritable_path_fails_on_create() {
    let directory = tempdir().unwrap();
    for name in ["missing/a.sol", "missing/", "."] {
        assert!(AtomicFile::create(&directory.path().join(name)).is_err(), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn replacement_preserves_symlinks_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let directory = tempdir().unwrap();
    let [link, target, reference] =
        ["link", "target", "plain"].map(|name| directory.path().join(name));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    symlink("target", &link).unwrap();
    fs::write(&reference, "").unwrap();
    write_atomically(&link, b"first");
    assert_eq!(mode(&target), mode(&reference));

    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    write_atomically(&link, b"second");
    assert!(link.is_symlink());
    assert_eq!((fs::read(&target).unwrap(), mode(&target)), (b"second".to_vec(), 0o640));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported() {
    let mut file = AtomicFile::create(Path::new("/dev/full")).unwrap();
    file.write_all(b"x 1").unwrap();
    assert!(file.commit().unwrap_err().message().contains("cannot write"));
}

#[test]
fn concurrent_appends_keep_every_line() {
    let directory = tempdir().unwrap();
    for name in ["log.txt", "log.gz", "log.bz2"] {
        let path = &directory.path().join(name);
        std::thread::scope(|scope| {
            for index in 0..20 {
                scope.spawn(move || append_to_file(path, format!("{index}\n").as_bytes()).unwrap());
            }
        });
        let source = Source::read(path).unwrap();
        let mut indices: Vec<u32> = source.text().lines().map(|it| it.parse().unwrap()).collect();
        indices.sort_unstable();
        assert_eq!(indices, Vec::from_iter(0..20), "{name}");
    }
}

#[test]
fn only_stale_temporary_files_are_removed() {
    let directory = tempdir().unwrap();
    let list_paths = || fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path());
    let mut live_file = AtomicFile::create(&directory.path().join("live")).unwrap();
    // A copy has no lock, like the file of a killed process.
    let live_name = list_paths().next().unwrap().file_name().unwrap().to_owned();
    let stale_name = format!(".orbitope-{}.tmp", "a".repeat(20));
    assert_eq!(live_name.len(), stale_name.len());
    let user_names = [".orbitope-config", ".orbitope-notes.tmp", "a.tmp"];
    for name in user_names.iter().chain([&stale_name.as_str()]) {
        fs::write(directory.path().join(name), "content").unwrap();
    }

    // This process has just scanned the directory, but through another path.
    let alias = directory.path().join("..").join(directory.path().file_name().unwrap());
    write_atomically(&alias.join("other"), b"");
    live_file.write_all(b"complete").unwrap();
    live_file.commit().unwrap();
    let mut names = Vec::from_iter(list_paths().map(|path| path.file_name().unwrap().to_owned()));
    names.sort();
    assert_eq!(names, [&user_names[..], &["live", "other"]].concat());
}

#[test]
fn lock_persists_across_replacement_and_is_removed_on_drop() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("run");
    let lock = FileLock::try_acquire(&path).unwrap();
    write_atomically(&path, b"saved");
    assert!(matches!(FileLock::try_acquire(&path), Err(LockError::InUse)));
    FileLock::try_acquire(&directory.path().join("other")).unwrap();
    drop(lock);
    FileLock::try_acquire(&path).unwrap();
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn replacement_conflicts_with_any_other_access_through_any_alias() {
    use std::os::unix::fs::symlink;

    let directory = tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    fs::create_dir(path("sub")).unwrap();
    symlink(".", path("here")).unwrap();
    symlink("absent", path("dangling")).unwrap();
    write_atomically(&path("linked"), b"");
    fs::hard_link(path("linked"), path("hard")).unwrap();
    let accesses = [Access::Read, Access::Append, Access::Replace];
    for (first, second, is_same) in [
        ("absent", "sub/../absent", true),
        ("absent", "here/absent", true),
        ("absent", "dangling", true),
        ("linked", "hard", true),
        ("absent", "sub/absent", false),
        ("/dev/null", "/dev/null", false),
        ("/dev/stdout", "/dev/fd/1", false),
    ] {
        for (earlier, later) in accesses.iter().flat_map(|&a| accesses.map(|b| (a, b))) {
            let mut usage = FileUsage::default();
            usage.register(&path(first), earlier).unwrap();
            let expects_conflict = is_same && [earlier, later].contains(&Access::Replace);
            let result = usage.register(&path(second), later);
            assert_eq!(
                result.is_err(),
                expects_conflict,
                "{earlier:?} {first}, {later:?} {second}"
            );
        }
    }
}
