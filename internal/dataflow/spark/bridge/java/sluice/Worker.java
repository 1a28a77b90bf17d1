package sluice;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.util.Utils;

/** A Go process that serves one task at a time. It ends when its input does, so it cannot outlive the executor. */
final class Worker {
    private static final byte[] GREETING = Message.bytes("\0sluice worker\n");
    private static final int KEPT_ERROR = 2000;
    private static final Deque<Worker> IDLE = new ConcurrentLinkedDeque<>();

    private final Process process;
    private final DataInputStream in;
    private final DataOutputStream out;
    private final Thread logger = new Thread(this::log, "sluice worker log");
    private final StringBuffer complaint = new StringBuffer();
    private volatile boolean ended;
    /** How many of the application's preambles it has been sent. */
    int preambles;

    static Worker take(int cpus) throws IOException {
        for (Worker idle; (idle = IDLE.pollFirst()) != null; ) {
            if (idle.process.isAlive()) {
                idle.complaint.setLength(0);
                return idle;
            }
        }
        return new Worker(cpus);
    }

    private Worker(int cpus) throws IOException {
        File executable = new File(SparkFiles.get("sluice-worker.exe")).getAbsoluteFile();
        executable.setExecutable(true);
        ProcessBuilder builder = new ProcessBuilder(executable.getPath());
        builder.environment().put("SLUICE_SERVE_TASKS", Integer.toString(cpus));
        // Spills belong on Spark's scratch disks, which it also cleans.
        builder.environment().put("TMPDIR", Utils.getLocalDir(SparkEnv.get().conf()));
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new IOException("the worker cannot start on " + platform() + "; name a build for that platform with --worker", e);
        }
        in = new DataInputStream(new BufferedInputStream(process.getInputStream(), 1 << 16));
        out = new DataOutputStream(new BufferedOutputStream(process.getOutputStream(), 1 << 16));
        logger.setDaemon(true);
        logger.start();
    }

    private static String platform() {
        return System.getProperty("os.name") + " " + System.getProperty("os.arch");
    }

    /** Passes over whatever the program prints while it is initialised. */
    void awaitGreeting() throws IOException {
        try {
            for (int matched = 0; preambles == 0 && matched < GREETING.length; ) {
                byte b = in.readByte();
                matched = b == GREETING[matched] ? matched + 1 : b == GREETING[0] ? 1 : 0;
            }
        } catch (IOException e) {
            throw death("did not start on " + platform() + " (if it needs another build, name one with --worker)");
        }
    }

    private void log() {
        try (BufferedReader lines = process.errorReader()) {
            for (String line; (line = lines.readLine()) != null; ) {
                System.err.println(line);
                if (complaint.length() < KEPT_ERROR) {
                    complaint.append('\n').append(line, 0, Math.min(line.length(), KEPT_ERROR));
                }
            }
        } catch (IOException closed) {
            // The process was killed.
        }
    }

    void send(Message m) throws IOException {
        try {
            m.write(out);
        } catch (IOException e) {
            throw death("ended");
        }
    }

    Message receive() throws IOException {
        try {
            return Message.read(in);
        } catch (IOException e) {
            throw death("ended");
        }
    }

    private IOException death(String how) {
        try {
            logger.join(500);
            kill();
            return new IOException("the Go worker " + how + " with status " + process.waitFor() + complaint);
        } catch (InterruptedException e) {
            kill();
            return new IOException(e);
        }
    }

    void kill() {
        ended = true;
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.toHandle().destroyForcibly(); // The method of Process would wait for the streams, which are in use.
    }

    boolean ended() {
        return ended;
    }

    void giveBack() {
        IDLE.addFirst(this);
    }
}
