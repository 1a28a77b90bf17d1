package sluice;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/**
 * One task's use of a worker. The two take turns: Java pulls frames from a conversation, and meanwhile answers what the
 * worker asks. An answer may need a cached RDD to be computed, which opens another conversation with the same worker.
 */
final class Lease {
    private static final int ANSWER_BYTES = 256 << 10;
    private static final long FINISH_NANOS = 5_000_000_000L;
    private static final Map<Long, Lease> ACTIVE = new ConcurrentHashMap<>();

    static {
        Thread watcher = new Thread(() -> {
            while (true) {
                Bridge.pause(50);
                ACTIVE.values().forEach(Lease::killIfUnwanted);
            }
        }, "sluice task watcher");
        watcher.setDaemon(true);
        watcher.start();
    }

    private final TaskContext task;
    private final Application application;
    private final Worker worker;
    private final Map<Integer, Input> inputs = new HashMap<>();
    private final Map<Long, Blob> blobs = new HashMap<>();
    private final Map<Long, scala.collection.Iterator<byte[]>> streams = new HashMap<>();
    private HadoopFiles files;
    private long conversations;
    private volatile Long finishing;
    private boolean released;

    private Lease(TaskContext task, Application application) throws IOException {
        this.task = task;
        this.application = application;
        worker = Worker.take(task.cpus());
        ACTIVE.put(task.taskAttemptId(), this);
        task.addTaskCompletionListener((TaskCompletionListener) ended -> release());
        worker.awaitGreeting();
    }

    static Lease of(TaskContext task, Application application) {
        try {
            Lease known = ACTIVE.get(task.taskAttemptId());
            return known != null ? known : new Lease(task, application);
        } catch (IOException e) {
            throw failure(task, e);
        }
    }

    private static RuntimeException failure(TaskContext task, IOException e) {
        task.killTaskIfInterrupted();
        return new UncheckedIOException(e.getMessage(), e);
    }

    /** A function that never returns can be stopped in no other way. */
    private synchronized void killIfUnwanted() {
        if (!released && !worker.ended() && (task.isInterrupted() || finishing != null && System.nanoTime() - finishing > FINISH_NANOS)) {
            worker.kill();
        }
    }

    /** Sends the recipes of an RDD and of the ancestors that fuse with it. */
    Iterator<byte[]> open(GoRDD root, int partition) {
        byte[][] preambles = application.preambles;
        List<byte[]> parts = new ArrayList<>(Arrays.asList(preambles).subList(Math.min(worker.preambles, preambles.length), preambles.length));
        worker.preambles += parts.size();
        LongStream.Builder numbers = LongStream.builder().add(++conversations).add(partition).add(parts.size());
        Set<GoRDD> seen = new HashSet<>();
        for (Deque<GoRDD> todo = new ArrayDeque<>(List.of(root)); !todo.isEmpty(); ) {
            GoRDD rdd = todo.pop();
            numbers.add(rdd.handle);
            parts.add(rdd.recipe);
            parts.add(Message.bytes(rdd.label));
            Arrays.stream(rdd.needs).forEach(blob -> blobs.put(blob.id(), blob));
            for (Input input : rdd.inputs) {
                inputs.put(input.handle, input);
                if (input.rdd() instanceof GoRDD parent && parent.fuses() && seen.add(parent)) {
                    todo.push(parent);
                }
            }
        }
        try {
            worker.send(new Message(Message.OPEN, numbers.build().toArray(), parts.toArray(byte[][]::new)));
        } catch (IOException e) {
            throw failure(task, e);
        }
        return new Conversation(conversations);
    }

    private final class Conversation implements Iterator<byte[]> {
        private final long id;
        private final Deque<byte[]> frames = new ArrayDeque<>();
        private boolean over;

        Conversation(long id) {
            this.id = id;
        }

        @Override
        public boolean hasNext() {
            try {
                while (frames.isEmpty() && !over) {
                    pull();
                }
            } catch (IOException e) {
                throw failure(task, e);
            }
            return !frames.isEmpty();
        }

        @Override
        public byte[] next() {
            hasNext();
            return frames.remove();
        }

        private void pull() throws IOException {
            worker.send(Message.of(Message.PULL, id));
            Message m = awaitTurn();
            frames.addAll(Arrays.asList(m.parts()));
            if (over = m.kind() != Message.FRAMES) {
                Reports.send(Long.parseLong(task.getLocalProperty(Requests.CALL)), frames.removeLast());
            }
            if (m.kind() == Message.FAILED) {
                throw new IOException(m.text(0));
            }
        }
    }

    /** Answers the worker until it says something that is no question. */
    private Message awaitTurn() throws IOException {
        while (true) {
            Message m = worker.receive();
            switch (m.kind()) {
                case Message.READ -> worker.send(read(m));
                case Message.BLOB -> worker.send(Message.of(Message.DONE, m.id(), blobs.get(m.numbers()[1]).data()));
                case Message.FILE -> worker.send(file(m));
                case Message.QUESTION -> Questions.ask(worker, m);
                default -> {
                    return m;
                }
            }
        }
    }

    private Message read(Message m) {
        var stream = streams.get(m.numbers()[1]);
        if (stream == null) {
            streams.put(m.numbers()[1], stream = inputs.get(m.number(2)).read(m.number(3), task));
        }
        List<byte[]> frames = new ArrayList<>();
        for (long size = 0; size < ANSWER_BYTES && stream.hasNext(); size += frames.get(frames.size() - 1).length) {
            frames.add(stream.next());
        }
        boolean more = stream.hasNext();
        if (!more) {
            streams.remove(m.numbers()[1]);
        }
        return Message.of(more ? Message.FRAMES : Message.DONE, m.id(), frames.toArray(byte[][]::new));
    }

    private Message file(Message m) {
        try {
            if (files == null) {
                files = new HadoopFiles(application.hadoop.value().value());
            }
            return Message.of(Message.DONE, m.id(), files.serve(m.parts()[0]));
        } catch (IOException | RuntimeException e) {
            return Message.failure(m.id(), e.toString());
        }
    }

    private void release() {
        boolean reusable = false;
        finishing = System.nanoTime();
        try {
            if (!worker.ended()) {
                worker.send(Message.of(Message.FINISH, 0));
                reusable = awaitTurn().kind() == Message.FINISH;
            }
        } catch (IOException | RuntimeException e) {
            e.printStackTrace(); // The task's own outcome stands.
        }
        ACTIVE.remove(task.taskAttemptId());
        synchronized (this) {
            released = true;
            if (reusable && !worker.ended()) {
                worker.giveBack();
            } else {
                worker.kill();
            }
        }
        if (files != null) {
            files.close();
        }
    }
}
