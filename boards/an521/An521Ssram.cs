namespace Antmicro.Renode.Peripherals.Pqboot
{
    using System;
    using Antmicro.Renode.Logging;
    using Antmicro.Renode.Peripherals.Bus;
    using Antmicro.Renode.Peripherals.IRQControllers;
    using Antmicro.Renode.Peripherals.Memory;

    // The RAM that stands for flash. Any store takes effect, and is an operation that can be cut.
    public class An521Ssram : NorFlash
    {
        public An521Ssram(ulong size, An521Mpc mpc) : base(size, sectorSize: 4)
        {
            Mpc = mpc;
            // The aliases refuse what the MPC does. This only tells that the bootloader is done.
            mpc.Locked += () => Protect(0, Size, fromReading: false, fromWriting: false);
        }

        public An521Mpc Mpc { get; }

        public void Store(long offset, byte[] data)
        {
            if(IsPowered)
            {
                array.AsSpan((int)offset, data.Length).Fill(0xFF);
                WriteEnabled = true;
                Program(offset, data);
            }
        }
    }

    // One of its two address ranges. An access counts as secure if it uses the secure one.
    // ArrayMemory is the base only because the CPU can execute from it.
    public class An521SsramAlias : ArrayMemory, IBytePeripheral, IWordPeripheral,
        IDoubleWordPeripheral, IQuadWordPeripheral
    {
        public An521SsramAlias(An521Ssram cells, NVIC nvic, bool secure) : base((ulong)cells.Size)
        {
            this.cells = cells;
            this.nvic = nvic;
            this.secure = secure;
        }

        public new byte ReadByte(long offset) => Admits(offset) ? cells.ReadByte(offset) : (byte)0;

        public new ushort ReadWord(long offset) => Admits(offset) ? cells.ReadWord(offset) : (ushort)0;

        public new uint ReadDoubleWord(long offset) => Admits(offset) ? cells.ReadDoubleWord(offset) : 0;

        public override ulong ReadQuadWord(long offset) => Admits(offset) ? cells.ReadQuadWord(offset) : 0;

        public override void WriteByte(long offset, byte value) => Store(offset, new[] { value });

        public override void WriteWord(long offset, ushort value) => Store(offset, BitConverter.GetBytes(value));

        public override void WriteDoubleWord(long offset, uint value) => Store(offset, BitConverter.GetBytes(value));

        public override void WriteQuadWord(long offset, ulong value) => Store(offset, BitConverter.GetBytes(value));

        private void Store(long offset, byte[] data)
        {
            if(Admits(offset))
            {
                cells.Store(offset, data);
            }
        }

        private bool Admits(long offset)
        {
            if(cells.Mpc.IsNonSecure(offset) != secure)
            {
                return true;
            }
            this.Log(LogLevel.Warning, "The MPC refused an access at 0x{0:X}", offset);
            if(cells.Mpc.AnswersWithErrors)
            {
                nvic.SetPendingIRQ(HardFault);
            }
            return false;
        }

        private const int HardFault = 3;

        private readonly An521Ssram cells;
        private readonly NVIC nvic;
        private readonly bool secure;
    }
}
