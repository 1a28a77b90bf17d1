package sluice;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** What passes between Java and Go, in both directions. message.go says what each kind holds. */
record Message(int kind, long[] numbers, byte[][] parts) {
    static final int DONE = 1, FAILED = 2, RESULT = 3, REPORT = 4, BLOB = 5, PREAMBLE = 6, DEFINE = 7, NAME = 8,
        PERSIST = 9, FORGET = 10, FORGET_BLOB = 11, RUN = 12, CHECKPOINT = 13, CANCEL = 14, STORAGE = 15, FILE = 16,
        OPEN = 17, PULL = 18, FRAMES = 19, READ = 20, FINISH = 21, QUESTION = 22, ANSWER = 23;

    static Message of(int kind, long id, byte[]... parts) {
        return new Message(kind, new long[] {id}, parts);
    }

    static Message failure(long id, String reason) {
        return of(FAILED, id, bytes(reason));
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** A form for Spark's own calls, whose class loader does not know this jar. */
    Object[] plain() {
        return new Object[] {kind, numbers, parts};
    }

    static Message from(Object[] plain) {
        return new Message((Integer) plain[0], (long[]) plain[1], (byte[][]) plain[2]);
    }

    long id() {
        return numbers[0];
    }

    int number(int i) {
        return Math.toIntExact(numbers[i]);
    }

    String text(int i) {
        return new String(parts[i], StandardCharsets.UTF_8);
    }

    static Message read(DataInputStream in) throws IOException {
        Message m = new Message(in.readInt(), new long[in.readInt()], new byte[in.readInt()][]);
        for (int i = 0; i < m.numbers.length; i++) {
            m.numbers[i] = in.readLong();
        }
        for (int i = 0; i < m.parts.length; i++) {
            in.readFully(m.parts[i] = new byte[in.readInt()]);
        }
        return m;
    }

    void write(DataOutputStream out) throws IOException {
        synchronized (out) {
            out.writeInt(kind);
            out.writeInt(numbers.length);
            out.writeInt(parts.length);
            for (long number : numbers) {
                out.writeLong(number);
            }
            for (byte[] part : parts) {
                out.writeInt(part.length);
                out.write(part);
            }
            out.flush();
        }
    }
}
