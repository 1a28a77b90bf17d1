package sluice;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.storage.StorageStatus;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;
import scala.runtime.BoxedUnit;

/** Does what the Go driver asks of Spark. Calls may overlap. */
final class Requests {
    /** The local property by which a task knows the call that it works for. */
    static final String CALL = "sluice.call";

    private final SparkContext sc;
    private final Checkpoints checkpoints;
    private final Application application;
    private final HadoopFiles files;
    private final Map<Integer, GoRDD> rdds = new ConcurrentHashMap<>();
    private final Map<Long, Blob> blobs = new ConcurrentHashMap<>();

    Requests(SparkContext sc, Checkpoints checkpoints) {
        this.sc = sc;
        this.checkpoints = checkpoints;
        application = new Application(sc);
        files = new HadoopFiles(sc.hadoopConfiguration());
    }

    Message serve(Message m) throws IOException {
        switch (m.kind()) {
            case Message.BLOB -> blobs.put(m.numbers()[1], Blob.of(sc, m.numbers()[1], m.parts()[0]));
            case Message.FORGET_BLOB -> blobs.remove(m.numbers()[1]);
            case Message.PREAMBLE -> application.addPreamble(m.parts()[0]);
            case Message.DEFINE -> define(m);
            case Message.NAME -> rdds.get(m.number(1)).rename(m.text(0));
            case Message.PERSIST -> persist(rdds.get(m.number(1)), StorageLevel.fromString(m.text(0)));
            case Message.FORGET -> rdds.remove(m.number(1)).dropShuffle();
            case Message.RUN -> run(m);
            case Message.CANCEL -> sc.cancelJobGroupAndFutureJobs("sluice-" + m.numbers()[1]);
            case Message.ANSWER -> Questions.answer(m);
            case Message.CHECKPOINT -> {
                beginJob(m);
                checkpoints.write(rdds.get(m.number(1)), rdds.get(m.number(2)));
            }
            case Message.STORAGE -> {
                return storage(m.id(), m.number(1) != 0);
            }
            case Message.FILE -> {
                return Message.of(Message.DONE, m.id(), files.serve(m.parts()[0]));
            }
            default -> throw new IllegalArgumentException("message of kind " + m.kind());
        }
        return Message.of(Message.DONE, m.id());
    }

    private void define(Message m) {
        sc.setCallSite(m.text(1));
        var numbers = Arrays.stream(m.numbers()).skip(1).iterator();
        int handle = (int) numbers.nextLong(), partitions = (int) numbers.nextLong();
        Blob[] needs = new Blob[(int) numbers.nextLong()];
        Arrays.setAll(needs, i -> blobs.get(numbers.nextLong()));
        Blob.bundle(sc, needs);
        List<Input> inputs = new ArrayList<>();
        while (numbers.hasNext()) {
            GoRDD from = rdds.get((int) numbers.nextLong());
            int outputs = (int) numbers.nextLong();
            int[] reads = new int[(int) numbers.nextLong()];
            Arrays.setAll(reads, i -> (int) numbers.nextLong());
            inputs.add(outputs > 0 ? Input.shuffled(from, outputs) : Input.narrow(from, reads));
        }
        rdds.put(handle, new GoRDD(sc, application, handle, partitions, m.parts()[0], needs, inputs));
    }

    private static void persist(GoRDD rdd, StorageLevel level) {
        if (rdd.getStorageLevel().isValid()) {
            rdd.unpersist(true);
        }
        if (level.isValid()) {
            rdd.persist(level);
        }
    }

    private void beginJob(Message m) {
        sc.setCallSite(m.text(0));
        sc.setJobGroup("sluice-" + m.id(), m.text(0), false);
        sc.setLocalProperty(CALL, Long.toString(m.id()));
    }

    private void run(Message m) {
        beginJob(m);
        List<Object> partitions = Arrays.stream(m.numbers()).skip(2).mapToObj(p -> (Object) (int) p).toList();
        sc.runJob(rdds.get(m.number(1)), new Drain(), CollectionConverters.asScala(partitions).toVector(), (i, frames) -> {
            long[] numbers = {m.id(), (Integer) partitions.get((Integer) i)};
            Bridge.control.send(new Message(Message.RESULT, numbers, frames));
            return BoxedUnit.UNIT;
        }, ClassTag.<byte[][]>apply(byte[][].class));
    }

    private static final class Drain
        extends AbstractFunction2<TaskContext, Iterator<byte[]>, byte[][]>
        implements Serializable {
        @Override
        public byte[][] apply(TaskContext task, Iterator<byte[]> frames) {
            List<byte[]> all = new ArrayList<>();
            CollectionConverters.asJava(frames).forEachRemaining(all::add);
            return all.toArray(byte[][]::new);
        }
    }

    /** Asks the block manager, since the figures of Spark's UI arrive later. */
    private Message storage(long id, boolean withBlocks) {
        if (sc.isStopped()) {
            throw new IllegalStateException("Spark has stopped the application");
        }
        LongStream.Builder numbers = LongStream.builder().add(id).add(sc.defaultParallelism()).add(largestResult());
        List<byte[]> texts = new ArrayList<>(List.of(Message.bytes(sc.version()), Message.bytes(sc.uiWebUrl().getOrElse(() -> ""))));
        if (!withBlocks) {
            CollectionConverters.asJava(sc.getExecutorIds()).forEach(executor -> texts.add(Message.bytes(executor)));
        }
        for (StorageStatus status : withBlocks ? sc.env().blockManager().master().getStorageStatus() : new StorageStatus[0]) {
            if (!status.blockManagerId().isDriver()) {
                texts.add(Message.bytes(status.blockManagerId().executorId()));
            }
            CollectionConverters.asJava(status.rddBlocks()).forEach((block, size) -> numbers
                .add(((RDDBlockId) block).rddId()).add(((RDDBlockId) block).splitIndex()).add(size.memSize()).add(size.diskSize()));
        }
        return new Message(Message.DONE, numbers.build().toArray(), texts.toArray(byte[][]::new));
    }

    /** Each side holds several copies of a result, and of several results at once. */
    private long largestResult() {
        return Math.min(Math.min(Runtime.getRuntime().maxMemory() / 8, ((long) sc.executorMemory() << 20) / 6), 1 << 30);
    }

    void close() {
        checkpoints.remove();
        sc.stop();
    }
}
