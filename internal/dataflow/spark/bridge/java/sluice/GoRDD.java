package sluice;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/**
 * One of the engine's data sets, whose handle is its ID, or under a negative handle the end of a stage. Its elements
 * are frames of rows that only Go can read.
 */
final class GoRDD extends RDD<byte[]> {
    final Application application;
    final int handle;
    private final int partitions;
    byte[] recipe;
    Blob[] needs;
    List<Input> inputs;
    /** Spark's own field for the name does not travel. */
    String label = "";
    /** The output of the shuffle that this RDD writes, which several may read. */
    transient RDD<byte[]> shuffled;

    GoRDD(SparkContext sc, Application application, int handle, int partitions, byte[] recipe, Blob[] needs, List<Input> inputs) {
        super(sc, dependencies(List.of()), ClassTag.apply(byte[].class));
        this.application = application;
        this.handle = handle;
        this.partitions = partitions;
        this.recipe = recipe;
        this.needs = needs;
        this.inputs = inputs;
    }

    /** Has Spark number its own RDDs above any data set, so that a data set has one ID in Go and in Spark's UI. */
    static void reserveIds(SparkContext sc) {
        try {
            Field next = SparkContext.class.getDeclaredField("nextRddId");
            next.setAccessible(true);
            ((AtomicInteger) next.get(sc)).set(1_000_000_000);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Spark " + sc.version() + " is not supported", e);
        }
    }

    @Override
    public int id() {
        return handle > 0 ? handle : super.id();
    }

    void rename(String name) {
        label = name;
        setName(name.isEmpty() ? null : name);
    }

    record Part(int index) implements Partition {}

    @Override
    public Partition[] getPartitions() {
        Partition[] all = new Partition[partitions];
        Arrays.setAll(all, Part::new);
        return all;
    }

    private static Seq<Dependency<?>> dependencies(List<Input> inputs) {
        return CollectionConverters.asScala(new ArrayList<Dependency<?>>(inputs)).toVector();
    }

    @Override
    public Seq<Dependency<?>> getDependencies() {
        return dependencies(inputs);
    }

    @Override
    public void clearDependencies() {
        super.clearDependencies();
        recipe = null;
        needs = new Blob[0];
        inputs = List.of();
    }

    void replaceLineage(GoRDD checkpoint) {
        clearDependencies();
        inputs = List.of(Input.narrow(checkpoint, new int[0]));
        super.clearDependencies();
    }

    /** Whether a child's worker can compute this RDD as part of its own pipeline, with no trip through Java. */
    boolean fuses() {
        return recipe != null && !getStorageLevel().isValid();
    }

    @Override
    public Iterator<byte[]> compute(Partition partition, TaskContext task) {
        if (recipe == null) {
            return inputs.get(0).read(partition.index(), task);
        }
        return CollectionConverters.asScala(Lease.of(task, application).open(this, partition.index()));
    }

    /** Frees the shuffle that this RDD writes. Spark would wait for the driver's collector, which is seldom busy. */
    void dropShuffle() {
        if (shuffled != null && context().cleaner().isDefined()) {
            RDD<?> sorted = shuffled.dependencies().head().rdd();
            context().cleaner().get().doCleanupShuffle(((ShuffleDependency<?, ?, ?>) sorted.dependencies().head()).shuffleId(), false);
        }
    }
}
