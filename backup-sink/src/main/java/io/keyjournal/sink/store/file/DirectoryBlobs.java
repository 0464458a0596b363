package io.keyjournal.sink.store.file;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.thread.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Blobs as private files under a directory. A claim is a file lock, which dies with its process.
 */
public final class DirectoryBlobs implements Blobs {
  /** Closing any channel to a file drops this process's lock on it, so we never open our own. */
  private static final Set<String> OWN_CLAIMS = ConcurrentHashMap.newKeySet();

  private final Path root;

  /** The directory is created when the first snapshot is written. */
  public DirectoryBlobs(Path root) {
    this.root = root.toAbsolutePath();
  }

  @Override
  public String location() {
    return root.toString();
  }

  @Override
  public List<String> list(String prefix) throws IOException {
    List<String> folders =
        prefix.isEmpty() ? children(root) : List.of(prefix.substring(0, prefix.indexOf('/')));
    List<String> names = new ArrayList<>();
    for (String folder : folders) {
      // A volume's lost+found is closed to us, but a closed snapshot must not go unnoticed.
      if (!folder.equals("lost+found") && Files.isDirectory(root.resolve(folder))) {
        children(root.resolve(folder)).forEach(file -> names.add(folder + "/" + file));
      }
    }
    names.removeIf(name -> !name.startsWith(prefix));
    return names;
  }

  private static List<String> children(Path directory) throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(directory)) {
      children.forEach(child -> names.add(child.getFileName().toString()));
      return names;
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  @Override
  public InputStream open(String name) throws IOException {
    return Files.newInputStream(root.resolve(name));
  }

  @Override
  public Upload create(String name) throws IOException {
    return new FileUpload(createFile(root.resolve(name)));
  }

  private static FileChannel createFile(Path path) throws IOException {
    return FileChannel.open(path, Set.of(CREATE_NEW, WRITE), PrivateFiles.FILE);
  }

  @Override
  public boolean putIfAbsent(String name, byte[] content, String scratch) throws IOException {
    try (Upload upload = create(scratch)) {
      upload.write(content, 0, content.length);
      upload.finish();
    }
    Path folder = folderOf(name);
    // The names of the data files must be on disk before the manifest's is.
    sync(folder);
    try {
      giveName(root.resolve(scratch), root.resolve(name));
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      Files.deleteIfExists(root.resolve(scratch));
    }
    sync(folder);
    sync(root);
    return true;
  }

  /** A link cannot replace a file, as a rename may; but some network file systems have none. */
  private static void giveName(Path file, Path name) throws IOException {
    try {
      Files.createLink(name, file);
    } catch (FileSystemException e) {
      Files.move(file, name);
    }
  }

  private static void sync(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory, READ)) {
      channel.force(true);
    }
  }

  @Override
  public void delete(String name) throws IOException {
    Path folder = folderOf(name);
    if (Files.deleteIfExists(root.resolve(name)) && name.endsWith(SnapshotFolder.MANIFEST)) {
      // After a power cut, a manifest must not come back without its files.
      sync(folder);
    }
    try {
      // A link to a folder would be removed however much the folder holds.
      if (!Files.isSymbolicLink(folder)) {
        Files.deleteIfExists(folder);
      }
    } catch (DirectoryNotEmptyException inUse) {
      // The folder goes with its last file.
    }
  }

  @Override
  public Closeable claim(String name) throws IOException {
    for (int retries = 3; ; retries--) {
      try {
        return lock(name);
      } catch (NoSuchFileException sweptMeanwhile) {
        if (retries == 0) {
          throw sweptMeanwhile;
        }
      }
    }
  }

  /** The file gets its name only once it is locked, so that nobody can see it abandoned. */
  private Closeable lock(String name) throws IOException {
    PrivateFiles.directory(folderOf(name));
    Path unnamed = root.resolve(name + ".new");
    FileChannel file = createFile(unnamed);
    Closeable release =
        () -> {
          file.close();
          OWN_CLAIMS.remove(name);
        };
    try {
      OWN_CLAIMS.add(name);
      file.lock();
      Files.move(unnamed, root.resolve(name), StandardCopyOption.ATOMIC_MOVE);
      return release;
    } catch (IOException e) {
      release.close();
      throw e;
    }
  }

  @Override
  public boolean isAbandoned(String name) throws IOException {
    synchronized (OWN_CLAIMS) {
      if (OWN_CLAIMS.contains(name)) {
        return false;
      }
      try (FileChannel file = FileChannel.open(root.resolve(name), READ)) {
        return file.tryLock(0, Long.MAX_VALUE, true) != null;
      } catch (NoSuchFileException | AccessDeniedException e) {
        return false;
      }
    }
  }

  private Path folderOf(String name) {
    return root.resolve(name.substring(0, name.indexOf('/')));
  }

  @Override
  public void close() {}

  /**
   * A new file, which is flushed to disk as it grows so that finishing it has little to wait for.
   */
  private static final class FileUpload implements Upload {
    private static final long FLUSH_EVERY = 8L << 20;

    private final FileChannel file;
    private CompletableFuture<Void> flushing = CompletableFuture.completedFuture(null);
    private long unflushed;

    FileUpload(FileChannel file) {
      this.file = file;
    }

    @Override
    public void write(byte[] buffer, int offset, int length) throws IOException {
      for (ByteBuffer rest = ByteBuffer.wrap(buffer, offset, length); rest.hasRemaining(); ) {
        unflushed += file.write(rest);
      }
      if (unflushed > FLUSH_EVERY && flushing.isDone()) {
        awaitFlush();
        unflushed = 0;
        flushing = CompletableFuture.runAsync(this::flush, work -> Threads.start("flush", work));
      }
    }

    private void flush() {
      try {
        file.force(false);
      } catch (IOException e) {
        throw new CompletionException(e);
      }
    }

    /** The system reports a failed write only once, so no flush may go unheard. */
    private void awaitFlush() throws IOException {
      try {
        flushing.join();
      } catch (CompletionException e) {
        throw new IOException(e.getCause());
      }
    }

    @Override
    public void finish() throws IOException {
      awaitFlush();
      file.force(true);
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
