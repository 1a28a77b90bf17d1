package sluice;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import scala.reflect.ClassTag;

/** What every task is sent. Spark serialises it anew for each stage, so even an old RDD's tasks see it as it is now. */
final class Application implements Serializable {
    final Broadcast<SerializableConfiguration> hadoop;
    volatile byte[][] preambles = {};

    Application(SparkContext sc) {
        hadoop = sc.broadcast(new SerializableConfiguration(sc.hadoopConfiguration()), ClassTag.apply(SerializableConfiguration.class));
    }

    synchronized void addPreamble(byte[] preamble) {
        byte[][] longer = Arrays.copyOf(preambles, preambles.length + 1);
        longer[preambles.length] = preamble;
        preambles = longer;
    }
}
