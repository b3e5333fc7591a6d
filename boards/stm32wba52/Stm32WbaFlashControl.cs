namespace Antmicro.Renode.Peripherals.Pqboot
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text;
    using Antmicro.Renode.Logging;
    using Antmicro.Renode.Peripherals.Bus;
    using Antmicro.Renode.Peripherals.CPU;
    using Antmicro.Renode.Peripherals.IRQControllers;

    // The secure half of the flash interface, with the registers and bits of ST's stm32wba52xx.h:
    // 16-byte programming, page erase, ECC, secure pages, hide protection and write protection A.
    public class Stm32WbaFlashControl : IDoubleWordPeripheral, IKnownSize
    {
        public Stm32WbaFlashControl(NorFlash flash, CortexM cpu, NVIC nvic)
        {
            Flash = flash;
            this.cpu = cpu;
            this.nvic = nvic;
            torn = new bool[flash.Size / WordSize];
        }

        public event Action WaitStatesChanged;

        public NorFlash Flash { get; }

        public int WaitStates => (int)values[Register.ACR] & 0xF;

        public long Size => 0x400;

        // Where the bootloader keeps the option bytes that it asks for: after its vectors.
        public int WantedOptions { get; set; } = 0x40;

        // Reads of torn words since the last reset.
        public int EccErrors { get; private set; }

        public void Reset()
        {
            values.Clear();
            foreach(var register in Enum.GetValues<Register>())
            {
                values[register] = 0;
            }
            values[Register.ACR] = 1;
            values[Register.SECCR1] = Lock;
            keysSeen = 0;
            EccErrors = 0;
            pending.Clear();
            Array.Clear(blockSecure);

            // A device's file has no option bytes. They are what its bootloader asks of the factory.
            var cells = Flash.Peek(0, (int)Flash.Size);
            var options = new[] { Register.OPTR, Register.SECBOOTADD0R, Register.SECWMR1, Register.SECWMR2 };
            for(var i = 0; i < options.Length; i++)
            {
                SetOption((long)options[i], BitConverter.ToUInt32(cells, WantedOptions + 4 * i));
            }
            var wantsProtection = BitConverter.ToUInt32(cells, WantedOptions + 16) == ProtectionMark;
            values[Register.WRPAR] = Unlock
                | (wantsProtection ? BitConverter.ToUInt32(cells, WantedOptions + 20) : PageMask);
            for(var word = 0; word < torn.Length; word++)
            {
                torn[word] = cells.AsSpan(word * WordSize, WordSize).SequenceEqual(TornWord);
            }
        }

        // Until the next reset, as if the factory had programmed this value.
        public void SetOption(long offset, uint value)
        {
            values[(Register)offset] = value;
            firstSecurePage = values[Register.SECWMR1] & PageMask;
            lastSecurePage = values[Register.SECWMR1] >> 16 & PageMask;
        }

        public uint ReadDoubleWord(long offset)
        {
            if(IsBlockRegister(offset))
            {
                return blockSecure[(offset - SECBBR1) / 4];
            }
            if(!values.TryGetValue((Register)offset, out var value))
            {
                this.LogUnhandledRead(offset);
            }
            return value;
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            switch((Register)offset)
            {
            case Register.ACR:
                values[Register.ACR] = value;
                WaitStatesChanged?.Invoke();
                break;
            case Register.SECKEYR:
                TakeKey(value);
                break;
            case Register.SECSR:
                values[Register.SECSR] &= ~value;
                break;
            case Register.SECCR1:
                Control(value);
                break;
            case Register.ECCR:
                values[Register.ECCR] &= ~(value & Eccd);
                break;
            case Register.SECHDPCR:
                Hide(value);
                break;
            case var _ when IsBlockRegister(offset):
                blockSecure[(offset - SECBBR1) / 4] = value;
                break;
            default:
                this.LogUnhandledWrite(offset, value);
                break;
            }
        }

        // A page reads as zero from the other world, and once it is hidden.
        public bool Admits(long offset, int size, bool secure)
        {
            if(!IsOpen(offset, secure))
            {
                return false;
            }
            var isTorn = torn[offset / WordSize] || torn[(offset + size - 1) / WordSize];
            if(isTorn && (values[Register.ECCR] & Eccd) == 0)
            {
                EccErrors++;
                values[Register.ECCR] = Eccd | (uint)(offset / WordSize * WordSize);
                nvic.SetPendingIRQ(Nmi);
            }
            return true;
        }

        public void Store(long offset, int size, uint value, bool secure)
        {
            var error = !secure || (values[Register.SECCR1] & Program) == 0 ? SequenceError
                : size != 4 ? SizeError
                : !IsOpen(offset, secure) || IsWriteProtected(offset) ? ProtectionError
                : offset % WordSize != pending.Count || (pending.Count > 0 && offset != nextStore) ? AlignmentError
                : 0;
            if(error != 0)
            {
                values[Register.SECSR] |= error;
                pending.Clear();
                return;
            }
            pending.AddRange(BitConverter.GetBytes(value));
            nextStore = offset + 4;
            if(pending.Count == WordSize)
            {
                ProgramWord(nextStore - WordSize, pending.ToArray());
                pending.Clear();
            }
        }

        private void ProgramWord(long offset, byte[] data)
        {
            if(!Flash.IsErased(offset, WordSize))
            {
                this.Log(LogLevel.Warning, "The word at 0x{0:X} is programmed twice", offset);
                values[Register.SECSR] |= ProgrammingError;
                return;
            }
            Operate(offset, data, () => Flash.Program(offset, data));
        }

        private void Control(uint value)
        {
            if((values[Register.SECCR1] & Lock) != 0)
            {
                return;
            }
            values[Register.SECCR1] = value & ~Start;
            Flash.WriteEnabled = (value & Program) != 0;
            if((value & Start) == 0)
            {
                return;
            }
            var offset = (long)(value >> 3 & PageMask) * Flash.SectorSize;
            if((value & (Program | PageErase | MassErase)) != PageErase)
            {
                this.Log(LogLevel.Warning, "Only a page erase can be started in this model");
                values[Register.SECSR] |= SequenceError;
            }
            else if(!IsOpen(offset, secure: true) || IsWriteProtected(offset))
            {
                values[Register.SECSR] |= ProtectionError;
            }
            else
            {
                var blank = Enumerable.Repeat((byte)0xFF, Flash.SectorSize).ToArray();
                Operate(offset, blank, () => Flash.Erase(offset, Flash.SectorSize));
            }
        }

        // A device's file has no ECC bits either, so a word that a power cut leaves half changed
        // is stored as TornWord.
        private void Operate(long offset, byte[] outcome, Action operation)
        {
            if(!Flash.IsPowered)
            {
                return;
            }
            operation();
            for(var done = 0; done < outcome.Length; done += WordSize)
            {
                var isTorn = !Flash.IsPowered
                    && !outcome.AsSpan(done, WordSize).SequenceEqual(Flash.Peek(offset + done, WordSize));
                torn[(offset + done) / WordSize] = isTorn;
                if(isTorn)
                {
                    Flash.WriteBytes(offset + done, TornWord, 0, WordSize);
                }
            }
        }

        private void TakeKey(uint value)
        {
            if(keysSeen < 0 || (values[Register.SECCR1] & Lock) == 0 || value != Keys[keysSeen])
            {
                this.Log(LogLevel.Warning, "A wrong key locks the flash until the next reset");
                values[Register.SECCR1] |= Lock;
                keysSeen = -1;
            }
            else if(++keysSeen == Keys.Length)
            {
                values[Register.SECCR1] &= ~Lock;
                keysSeen = 0;
            }
        }

        // Only a reset clears the bit.
        private void Hide(uint value)
        {
            if((value & ~values[Register.SECHDPCR] & AccessDisabled) == 0)
            {
                return;
            }
            values[Register.SECHDPCR] = AccessDisabled;
            if((values[Register.SECWMR2] & HideEnabled) != 0)
            {
                var start = firstSecurePage * Flash.SectorSize;
                hiddenEnd = ((values[Register.SECWMR2] >> 16 & PageMask) + 1) * Flash.SectorSize;
                Flash.Protect(start, hiddenEnd - start, fromReading: true, fromWriting: true);
                cpu.ClearTranslationCache();
            }
        }

        private bool IsOpen(long offset, bool secure)
        {
            var page = (int)(offset / Flash.SectorSize);
            var inWatermark = page >= firstSecurePage && page <= lastSecurePage;
            var isHidden = inWatermark && Flash.IsProtected && offset < hiddenEnd;
            return !isHidden && secure == (inWatermark || (blockSecure[page / 32] >> page % 32 & 1) != 0);
        }

        private bool IsWriteProtected(long offset)
        {
            var page = offset / Flash.SectorSize;
            return page >= (values[Register.WRPAR] & PageMask) && page <= (values[Register.WRPAR] >> 16 & PageMask);
        }

        private bool IsBlockRegister(long offset) => offset >= SECBBR1 && offset < SECBBR1 + 4 * blockSecure.Length;

        private enum Register : long
        {
            ACR = 0x00,
            SECKEYR = 0x0C,
            SECSR = 0x24,
            SECCR1 = 0x2C,
            ECCR = 0x30,
            OPTR = 0x40,
            SECBOOTADD0R = 0x4C,
            SECWMR1 = 0x50,
            SECWMR2 = 0x54,
            WRPAR = 0x58,
            SECHDPCR = 0xC0,
        }

        private const long SECBBR1 = 0x80;
        private const uint Program = 1 << 0, PageErase = 1 << 1, MassErase = 1 << 2, Start = 1 << 16, Lock = 1u << 31;
        private const uint ProgrammingError = 1 << 3, ProtectionError = 1 << 4, AlignmentError = 1 << 5;
        private const uint SizeError = 1 << 6, SequenceError = 1 << 7;
        private const uint Eccd = 1u << 31, HideEnabled = 1u << 31, AccessDisabled = 1, PageMask = 0x7F;
        private const uint Unlock = 1u << 31, ProtectionMark = 0x41505257; // "WRPA"
        private const int WordSize = 16, Nmi = 2;

        private static readonly uint[] Keys = { 0x45670123, 0xCDEF89AB };
        private static readonly byte[] TornWord = Encoding.ASCII.GetBytes("<torn ECC word!>");

        private readonly CortexM cpu;
        private readonly NVIC nvic;
        private readonly bool[] torn;
        private readonly uint[] blockSecure = new uint[4];
        private readonly Dictionary<Register, uint> values = new();
        private readonly List<byte> pending = new();
        private long firstSecurePage, lastSecurePage, hiddenEnd, nextStore;
        private int keysSeen;
    }
}
