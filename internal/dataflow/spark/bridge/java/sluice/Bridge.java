package sluice;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/** The program that spark-submit starts. It serves one Go driver, and ends when that has gone. */
public final class Bridge {
    private static final long STOP_MILLIS = 4000, EXECUTOR_MILLIS = 300_000;

    static volatile Control control;

    private Bridge() {}

    /** Takes the socket, the worker's executable, the checkpoint folder, a private folder, and the executors to await. */
    public static void main(String[] args) throws IOException {
        control = new Control(args[0]);
        ExecutorService pool = Executors.newCachedThreadPool();
        CompletableFuture<Requests> requests = CompletableFuture.supplyAsync(() -> start(args), pool);
        try {
            while (true) {
                Message m = control.read();
                pool.execute(() -> control.send(answer(requests, m)));
            }
        } finally {
            stop(requests, Path.of(args[3]));
        }
    }

    private static Message answer(CompletableFuture<Requests> requests, Message m) {
        try {
            return requests.join().serve(m);
        } catch (Throwable t) {
            t.printStackTrace();
            return Message.failure(m.id(), String.valueOf(requests.isCompletedExceptionally() ? t.getCause() : t));
        }
    }

    private static Requests start(String[] args) {
        SparkConf conf = new SparkConf()
            .setIfMissing("spark.log.level", "WARN")
            .setIfMissing("spark.hadoop.yarn.resourcemanager.connect.max-wait.ms", "30000") // Hadoop would try for 15 minutes.
            .setIfMissing("spark.hadoop.yarn.resourcemanager.connect.retry-interval.ms", "5000")
            .setIfMissing("spark.cleaner.referenceTracking.cleanCheckpoints", "true")
            .setIfMissing("spark.driver.maxResultSize", "0"); // Results are passed on as they come, and Go weighs them.
        // Java serialises a lineage by recursion.
        conf.set("spark.executor.extraJavaOptions", "-Xss64m " + conf.get("spark.executor.extraJavaOptions", ""));
        SparkContext sc = new SparkContext(conf);
        GoRDD.reserveIds(sc);
        Reports.listen();
        sc.addFile(args[1]);
        long deadline = System.currentTimeMillis() + EXECUTOR_MILLIS;
        while (sc.getExecutorIds().size() < Integer.parseInt(args[4]) && !sc.isStopped()) {
            if (System.currentTimeMillis() > deadline) {
                throw new IllegalStateException("the executors did not start within five minutes");
            }
            pause(50);
        }
        return new Requests(sc, new Checkpoints(sc, args[2], args[3]));
    }

    private static void stop(CompletableFuture<Requests> requests, Path folder) {
        new Thread(() -> {
            pause(STOP_MILLIS);
            sweep(folder);
            Runtime.getRuntime().halt(1);
        }).start();
        try {
            if (requests.isDone()) {
                requests.join().close();
            }
        } finally {
            sweep(folder);
            System.exit(0);
        }
    }

    /** A driver that was killed cannot do this itself. */
    private static void sweep(Path folder) {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        try (Stream<Path> all = Files.walk(folder)) { // It does not follow the links to Spark's own files.
            all.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        } catch (IOException | UncheckedIOException e) {
            e.printStackTrace();
        }
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
