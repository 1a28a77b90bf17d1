package sluice;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcTimeout;
import scala.concurrent.duration.Duration;
import scala.reflect.ClassTag;

/** Carries workers' questions to the Go driver. No task waits for an answer, which may come after it has ended. */
final class Questions {
    private static final RpcTimeout PATIENCE = new RpcTimeout(Duration.create(10, TimeUnit.MINUTES), "a constant of Sluice's");

    /** In an executor, the questions under way. Its workers tend to ask the same at once, and share the answer. */
    private static final Map<ByteBuffer, CompletableFuture<Message>> ASKED = new ConcurrentHashMap<>();

    /** In the driver, who waits for each answer. */
    private static final Map<Long, RpcCallContext> ASKERS = new ConcurrentHashMap<>();
    private static final AtomicLong IDS = new AtomicLong();

    private Questions() {}

    static void ask(Worker worker, Message m) {
        ByteBuffer question = ByteBuffer.wrap(m.parts()[0]);
        ASKED.computeIfAbsent(question, q -> CompletableFuture.supplyAsync(() -> await(m), Questions::inBackground))
            .thenAcceptAsync(answer -> {
                ASKED.remove(question);
                try {
                    worker.send(Message.of(answer.kind(), m.id(), answer.parts()));
                } catch (IOException gone) {
                    // Its task finds that out.
                }
            }, Questions::inBackground);
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "sluice question");
        thread.setDaemon(true);
        thread.start();
    }

    private static Message await(Message question) {
        try {
            return Message.from(Reports.driver().askSync(question.plain(), PATIENCE, ClassTag.<Object[]>apply(Object[].class)));
        } catch (Exception e) {
            return Message.failure(0, "no answer came: " + e);
        }
    }

    static void pass(Message question, RpcCallContext asker) {
        long id = IDS.incrementAndGet();
        ASKERS.put(id, asker);
        Bridge.control.send(Message.of(Message.QUESTION, id, question.parts()));
    }

    static void answer(Message m) {
        ASKERS.remove(m.numbers()[1]).reply(Message.of(m.number(2), 0, m.parts()).plain());
    }
}
