package io.keyjournal.faults.deployment;

import io.keyjournal.embedded.ChildProcess;
import java.nio.file.Path;

/** A file system in a file, which can lose what was not synced. Mounting it takes root. */
public final class LoopDisk implements AutoCloseable {
  private final Path image;
  private final Path mountPoint;
  private final Thread atExit = new Thread(this::unmount);

  public LoopDisk(Path image, Path mountPoint) {
    this.image = image;
    this.mountPoint = mountPoint;
    run("mkfs.ext4", "-q", "-E", "lazy_itable_init=1,lazy_journal_init=1", image.toString(), "16G");
    mount();
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  /** Only a sync commits the journal, so that the file holds still while it is copied. */
  private void mount() {
    run(
        "mount",
        "-o",
        "loop,noatime,noinit_itable,commit=3600",
        image.toString(),
        mountPoint.toString());
  }

  private void unmount() {
    run("umount", "--lazy", mountPoint.toString());
  }

  /** Goes on with what has reached the file. Nothing may be using the disk. */
  public void cutPower() {
    String copy = image + ".cut";
    run("cp", "--sparse=always", image.toString(), copy);
    unmount();
    run("mv", copy, image.toString());
    mount();
  }

  private static void run(String... command) {
    ChildProcess.run(new ProcessBuilder(command));
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(atExit);
    unmount();
  }
}
