package sluice;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.PairFunction;
import org.apache.spark.rdd.RDD;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** A GoRDD's dependency on a parent, or on the output of a shuffle. */
final class Input extends NarrowDependency<byte[]> {
    /** The handle of the parent, or of the RDD that writes the shuffle. */
    final int handle;

    /** The partitions that each of the child's reads, or null for the one of the same number. */
    private final Map<Integer, List<Object>> reads;

    private Input(int handle, RDD<byte[]> rdd, Map<Integer, List<Object>> reads) {
        super(rdd);
        this.handle = handle;
        this.reads = reads;
    }

    /** Takes pairs of a child's partition and a parent's. */
    static Input narrow(GoRDD parent, int[] pairs) {
        Map<Integer, List<Object>> reads = pairs.length == 0 ? null : new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            reads.computeIfAbsent(pairs[i], p -> new ArrayList<>()).add(pairs[i + 1]);
        }
        return new Input(parent.handle, parent, reads);
    }

    /** Each frame of the writer starts with a key. Sorting by it undoes the order in which Spark happens to fetch. */
    static Input shuffled(GoRDD writer, int outputs) {
        if (writer.shuffled == null) {
            writer.shuffled = writer.toJavaRDD().mapToPair(new Keyed())
                .repartitionAndSortWithinPartitions(new ByTarget(outputs), new Ascending()).values().rdd();
        }
        return new Input(writer.handle, writer.shuffled, null);
    }

    @Override
    public Seq<Object> getParents(int partition) {
        List<Object> own = partition < rdd().getNumPartitions() ? List.of(partition) : List.of();
        return CollectionConverters.asScala(reads == null ? own : reads.getOrDefault(partition, List.of())).toVector();
    }

    Iterator<byte[]> read(int partition, TaskContext task) {
        // A checkpoint can list its partitions only in the driver.
        return rdd().iterator(rdd() instanceof GoRDD ? new GoRDD.Part(partition) : rdd().partitions()[partition], task);
    }

    private record Keyed() implements PairFunction<byte[], Long, byte[]> {
        @Override
        public Tuple2<Long, byte[]> call(byte[] frame) {
            return new Tuple2<>(ByteBuffer.wrap(frame).getLong(), frame);
        }
    }

    private record Ascending() implements Comparator<Long>, Serializable {
        @Override
        public int compare(Long a, Long b) {
            return a.compareTo(b);
        }
    }

    private static final class ByTarget extends Partitioner {
        private final int outputs;

        ByTarget(int outputs) {
            this.outputs = outputs;
        }

        @Override
        public int numPartitions() {
            return outputs;
        }

        @Override
        public int getPartition(Object key) {
            return (int) ((Long) key >>> 46); // See ShuffleKey in Go.
        }
    }
}
