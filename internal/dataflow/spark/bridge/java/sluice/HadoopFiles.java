package sluice;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.security.AccessControlException;

/**
 * Serves Go's package internal/format/files from Hadoop's file systems. Calls may be concurrent.
 *
 * <p>A request is an operation's byte and its fields. A reply is a status byte, and then the result or a message. A number
 * has 8 bytes, big-endian; a path is its length and its UTF-8; an info is a name, a kind, a size and a time in milliseconds.
 */
final class HadoopFiles implements AutoCloseable {
  private static final byte STAT = 0; // path: info
  private static final byte LIST = 1; // path: info...
  private static final byte OPEN = 2; // path: handle, info
  private static final byte READ = 3; // handle, offset, length: bytes, fewer only at the end
  private static final byte CREATE = 4; // path: handle
  private static final byte WRITE = 5; // handle, bytes
  private static final byte CLOSE = 6; // handle
  private static final byte RENAME = 7; // path, path
  private static final byte REMOVE = 8; // path
  private static final byte REMOVE_ALL = 9; // path
  private static final byte MKDIR = 10; // path

  private static final byte OK = 0, MISSING = 1, EXISTS = 2, DENIED = 3, FAILED = 4;
  private static final long REGULAR = 0, FOLDER = 1, IRREGULAR = 2;

  // A worker outlives its task, so a handle that it kept must not name a stream of the next.
  private static final AtomicLong handles = new AtomicLong();

  private final Configuration configuration;
  private final Map<Long, Closeable> streams = new ConcurrentHashMap<>();
  private volatile boolean closed;

  HadoopFiles(Configuration c) {
    configuration = c;
  }

  /** Answers a request. A fault of the file system is part of the reply. */
  byte[] serve(byte[] request) throws IOException {
    var reply = new ByteArrayOutputStream();
    var out = new DataOutputStream(reply);
    try {
      out.write(OK);
      perform(ByteBuffer.wrap(request), out);
    } catch (IOException | RuntimeException | LinkageError e) { // A connector may lack one of its jars.
      reply.reset();
      out.write(status(e));
      out.write(describe(e).getBytes(StandardCharsets.UTF_8));
    }
    return reply.toByteArray();
  }

  private void perform(ByteBuffer in, DataOutputStream out) throws IOException {
    byte operation = in.get();
    switch (operation) {
      case READ -> read((FSDataInputStream) stream(in.getLong()), in.getLong(), (int) in.getLong(), out);
      case WRITE -> ((FSDataOutputStream) stream(in.getLong())).write(in.array(), in.position(), in.remaining());
      case CLOSE -> release(in.getLong());
      default -> {
        Path path = path(in);
        FileSystem fs = fileSystem(path);
        switch (operation) {
          case STAT -> info(fs, fs.getFileStatus(path), out);
          case LIST -> list(fs, path, out);
          case OPEN -> open(fs, path, out);
          case CREATE -> create(fs, path, out);
          case RENAME -> rename(fs, path, path(in));
          case REMOVE -> remove(fs, path);
          case REMOVE_ALL -> require(fs.delete(path, true) || !fs.exists(path), "remove it");
          case MKDIR -> require(fs.mkdirs(path), "make the folder");
          default -> throw new IOException("unknown file operation " + operation);
        }
      }
    }
  }

  private static Path path(ByteBuffer in) {
    byte[] name = new byte[(int) in.getLong()];
    in.get(name);
    return new Path(new String(name, StandardCharsets.UTF_8));
  }

  /** Local files go without Hadoop's .crc files, so that a file: URL means the same on the embedded engine. */
  private FileSystem fileSystem(Path path) throws IOException {
    FileSystem fs = path.getFileSystem(configuration);
    return fs instanceof LocalFileSystem local ? local.getRawFileSystem() : fs;
  }

  private static void info(FileSystem fs, FileStatus status, DataOutputStream out) throws IOException {
    byte[] name = status.getPath().getName().getBytes(StandardCharsets.UTF_8);
    boolean regular = fs instanceof RawLocalFileSystem local ? local.pathToFile(status.getPath()).isFile() : status.isFile();
    out.writeLong(name.length);
    out.write(name);
    out.writeLong(status.isDirectory() ? FOLDER : regular ? REGULAR : IRREGULAR);
    out.writeLong(status.getLen());
    out.writeLong(status.getModificationTime());
  }

  private static void list(FileSystem fs, Path folder, DataOutputStream out) throws IOException {
    if (!fs.getFileStatus(folder).isDirectory()) {
      throw new IOException("not a directory");
    }
    for (FileStatus status : fs.listStatus(folder)) {
      info(fs, status, out);
    }
  }

  private void open(FileSystem fs, Path path, DataOutputStream out) throws IOException {
    FileStatus status = fs.getFileStatus(path);
    if (status.isDirectory()) {
      throw new IOException("is a directory");
    }
    try {
      out.writeLong(keep(fs.open(path)));
    } catch (FileNotFoundException e) { // This is also how Java says that a local file may not be read.
      throw fs.exists(path) ? new AccessDeniedException(e.getMessage()) : e;
    }
    info(fs, status, out);
  }

  /** Seeks rather than reading at a position, which would cost HDFS and object stores a new request each time. */
  private static void read(FSDataInputStream stream, long offset, int length, DataOutputStream out) throws IOException {
    byte[] data = new byte[length];
    synchronized (stream) {
      if (stream.getPos() != offset) {
        stream.seek(offset);
      }
      out.write(data, 0, stream.readNBytes(data, 0, length));
    }
  }

  /** Hadoop would make the folder, and so hide that this machine does not share it, or that the save has ended. */
  private void create(FileSystem fs, Path path, DataOutputStream out) throws IOException {
    fs.getFileStatus(path.getParent());
    out.writeLong(keep(fs.create(path, false)));
  }

  /** Hadoop would move the source into a folder that is in the way, and most file systems do not replace a file. */
  private static void rename(FileSystem fs, Path from, Path to) throws IOException {
    boolean folder = fs.getFileStatus(from).isDirectory();
    if (!fs.exists(to)) {
      require(fs.rename(from, to), "rename it to " + to);
    } else if (folder || fs.getFileStatus(to).isDirectory()) {
      throw new FileAlreadyExistsException(to.toString());
    } else if (!(fs instanceof RawLocalFileSystem && fs.rename(from, to))) {
      replace(fs, from, to);
    }
  }

  private static void replace(FileSystem fs, Path from, Path to) throws IOException {
    Path old = new Path(to.getParent(), ".sluice-replaced-" + UUID.randomUUID());
    require(fs.rename(to, old), "replace " + to);
    try {
      require(fs.rename(from, to), "rename it to " + to);
    } catch (IOException e) {
      require(fs.rename(old, to), "replace " + to + ", which is now " + old);
      throw e;
    }
    fs.delete(old, false);
  }

  private static void remove(FileSystem fs, Path path) throws IOException {
    fs.getFileStatus(path);
    require(fs.delete(path, false), "remove it");
  }

  private static void require(boolean done, String what) throws IOException {
    if (!done) {
      throw new IOException("the file system would not " + what);
    }
  }

  private long keep(Closeable stream) throws IOException {
    long handle = handles.incrementAndGet();
    streams.put(handle, stream);
    if (closed) {
      release(handle);
      throw new IOException("the task has ended");
    }
    return handle;
  }

  private Closeable stream(long handle) throws IOException {
    Closeable stream = streams.get(handle);
    if (stream == null) {
      throw new IOException("the file is closed");
    }
    return stream;
  }

  private void release(long handle) throws IOException {
    Closeable stream = streams.remove(handle);
    if (stream == null) {
      throw new IOException("the file is closed");
    }
    stream.close();
  }

  private static byte status(Throwable e) {
    if (e instanceof FileNotFoundException || e instanceof NoSuchFileException) {
      return MISSING;
    }
    if (e instanceof FileAlreadyExistsException || e instanceof java.nio.file.FileAlreadyExistsException) {
      return EXISTS;
    }
    return e instanceof AccessControlException || e instanceof AccessDeniedException ? DENIED : FAILED;
  }

  /** Takes the first line, since a remote exception's message holds the server's stack. */
  private static String describe(Throwable e) {
    String message = e.getClass() == IOException.class && e.getMessage() != null ? e.getMessage() : e.toString();
    message = message.lines().findFirst().orElse("");
    if (e instanceof NoClassDefFoundError || e.getCause() instanceof ClassNotFoundException) {
      message += "; add the file system's connector with spark.jars or spark.jars.packages";
    }
    return message;
  }

  /** Releases the streams left open. The file systems are Hadoop's to cache, and stay open. */
  @Override
  public void close() {
    closed = true;
    for (long handle : streams.keySet()) {
      try {
        release(handle);
      } catch (IOException | RuntimeException e) {
        // Nobody waits for an abandoned stream.
      }
    }
  }
}
