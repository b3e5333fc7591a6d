namespace Antmicro.Renode.Peripherals.Pqboot
{
    using System;
    using Antmicro.Renode.Logging;
    using Antmicro.Renode.Peripherals.Bus;

    // A memory protection controller of Arm's SIE-200, without its interrupt.
    public class An521Mpc : IDoubleWordPeripheral, IKnownSize
    {
        public An521Mpc(long memorySize, uint blockSize)
        {
            this.blockSize = blockSize;
            table = new uint[(memorySize / blockSize + 31) / 32];
            Reset();
        }

        public event Action Locked;

        public long Size => 0x1000;

        public bool AnswersWithErrors => (control & BusError) != 0;

        public bool IsNonSecure(long offset)
        {
            var block = (int)(offset / blockSize);
            return (table[block / 32] >> block % 32 & 1) != 0;
        }

        public void Reset()
        {
            (control, index, interruptEnable) = (Increments, 0, 1);
            Array.Clear(table);
        }

        public uint ReadDoubleWord(long offset)
        {
            switch((Register)offset)
            {
            case Register.Control: return control;
            case Register.LastIndex: return (uint)table.Length - 1;
            case Register.BlockSize: return (uint)Math.Log2(blockSize) - 5;
            case Register.Index: return index;
            case Register.Table: return table[NextIndex()];
            case Register.InterruptEnable: return interruptEnable;
            default:
                this.LogUnhandledRead(offset);
                return 0;
            }
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            switch((Register)offset)
            {
            case Register.Control or Register.Table or Register.InterruptEnable when IsLocked:
                break;
            case Register.Control:
                control = value & (BusError | Increments | Lock);
                if(IsLocked)
                {
                    Locked?.Invoke();
                }
                break;
            case Register.Index:
                index = value % (uint)table.Length;
                break;
            case Register.Table:
                table[NextIndex()] = value;
                break;
            case Register.InterruptEnable:
                interruptEnable = value & 1;
                break;
            default:
                this.LogUnhandledWrite(offset, value);
                break;
            }
        }

        private bool IsLocked => (control & Lock) != 0;

        private uint NextIndex()
        {
            var current = index;
            if((control & Increments) != 0)
            {
                index = (index + 1) % (uint)table.Length;
            }
            return current;
        }

        private enum Register : long
        {
            Control = 0x00,
            LastIndex = 0x10,
            BlockSize = 0x14,
            Index = 0x18,
            Table = 0x1C,
            InterruptEnable = 0x28,
        }

        private const uint BusError = 1 << 4, Increments = 1 << 8, Lock = 1u << 31;

        private readonly uint blockSize;
        private readonly uint[] table;
        private uint control, index, interruptEnable;
    }
}
