package sluice;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** The channel to the Go driver. Java 17's own streams over a channel would let a read block every write. */
final class Control {
    /** Java copies each transfer through a direct buffer of its size, which the thread then keeps. */
    private static final int CHUNK = 1 << 16;

    private final DataInputStream in;
    private final DataOutputStream out;

    Control(String socket) throws IOException {
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        in = new DataInputStream(new BufferedInputStream(new InputStream() {
            @Override
            public int read() {
                throw new UnsupportedOperationException();
            }

            @Override
            public int read(byte[] b, int offset, int length) throws IOException {
                return channel.read(ByteBuffer.wrap(b, offset, Math.min(length, CHUNK)));
            }
        }, CHUNK));
        out = new DataOutputStream(new BufferedOutputStream(new OutputStream() {
            @Override
            public void write(int b) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void write(byte[] b, int offset, int length) throws IOException {
                for (int end = offset + length; offset < end; ) {
                    offset += channel.write(ByteBuffer.wrap(b, offset, Math.min(end - offset, CHUNK)));
                }
            }
        }, CHUNK));
    }

    Message read() throws IOException {
        return Message.read(in);
    }

    void send(Message m) {
        try {
            m.write(out);
        } catch (IOException gone) {
            // The reader finds that out too, and ends the process.
        }
    }
}
